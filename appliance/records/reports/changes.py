"""Whether a score or an answer has changed steadily, by the first third of its answers against the last third."""

from statistics import fmean, median_low

from appliance.domain.form import Kind
from appliance.records.reports.trends import Point, Trend

FEWEST_POINTS = 6

_SHARE_OF_THE_SCALE, _SHARE_OF_YESES = 0.1, 0.3
# Of all pairs of an early and a late answer, so many more must go one way than the other (Cliff's delta).
_AGREEMENT = 0.45


def thirds(trend: Trend) -> tuple[tuple[Point, ...], tuple[Point, ...]]:
    count = max(len(trend.points) // 3, FEWEST_POINTS // 2)
    return trend.points[:count], trend.points[-count:]


def size_of_change(trend: Trend) -> float:
    """As a share of its scale, or 0 if the answers only wander. It is no test of significance."""
    if len(trend.points) < FEWEST_POINTS or trend.max <= trend.min:
        return 0.0
    early, late = ([point.number for point in third] for third in thirds(trend))
    size = abs(fmean(late) - fmean(early)) / (trend.max - trend.min)
    if trend.type is Kind.YES_NO:
        return size if size >= _SHARE_OF_YESES and size * len(late) > 1.5 else 0.0
    agreement = abs(fmean((after > before) - (after < before) for before in early for after in late))
    return size if size >= _SHARE_OF_THE_SCALE and agreement >= _AGREEMENT else 0.0


def typical(points: tuple[Point, ...], trend: Trend, labels: dict[str, str]) -> str:
    if trend.type is Kind.YES_NO:
        return labels["yes_share"].format(count=round(sum(point.number for point in points)), total=len(points))
    middle = median_low(point.number for point in points)
    return next(point.label for point in points if point.number == middle).partition(" · ")[0]
