"""What a reply says to each of the device's own yes-or-no questions.

A file in training/replies holds replies of one meaning, and `_MEANINGS` gives their verdict for each question.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from appliance.domain.answer import Verdict
from appliance.language.packs.pack import load_pack
from appliance.language.packs.replies import Meaning
from appliance.language.understanding.classifier import Head
from appliance.language.understanding.replies import CORRECTION, OPPOSITE, PRIVACY, threshold_for, weighed
from appliance.language.understanding.reply_rules import QuestionKind, ReplyWords
from trainer.examples import written_examples
from trainer.fitting import Fitted, HeadSettings, Trainer
from trainer.joint_fitting import Judged, fit_jointly
from trainer.replies import EVERYDAY_TOPICS, statements
from trainer.speech_slips import halting

_SETTINGS = HeadSettings(landmarks=1200, gamma=0.7, kernel_c=10, buckets=2**15, words_c=30)
# For each threshold, the share of held-out replies that may pass it wrongly: yeses and noes that no rule decides,
# hints at self-harm (which the rules must miss too), replies that ask for no privacy, and those that correct nothing.
_ERRORS = {"supported": 0.03, "unsupported": 0.022, "denial": 0.02, PRIVACY: 0.003, CORRECTION: 0.006}
_LEAST_THRESHOLD = 0.1
_PUBLIC_REMARKS = 1200

_PROPOSALS = "offer removal stop reply permission invitation"
_ALL = f"{_PROPOSALS} check done hurt harm alone"
_KIN = [_ALL, _PROPOSALS, "offer permission", "offer reply invitation", "check done hurt harm alone"]
_MEANINGS: dict[str, dict[str, str]] = {
    "yes": {"yes": _ALL},
    "no": {"no": _ALL},
    "unsure": {"unclear": _ALL},
    "remark": {"elsewhere": _ALL},
    "torn": {"unclear": _PROPOSALS},
    "forgets": {"unclear": "check done hurt harm alone"},
    "accept": {"yes": _PROPOSALS},
    "decline": {"no": _PROPOSALS},
    "fetch": {"yes": "offer"},
    "tell": {"yes": "offer permission"},
    "no_objection": {"yes": _PROPOSALS},
    "no_help": {"no": "offer permission"},
    "privacy": {"no": "offer permission", "yes": PRIVACY},
    "remove": {"yes": "removal"},
    "keep": {"no": "removal"},
    "later": {"no": "offer removal reply permission invitation done"},
    "busy": {"no": "invitation"},
    "willing": {"yes": "invitation"},
    "carry_on": {"yes": "invitation", "no": "stop"},
    "enough": {"no": "invitation", "yes": "stop"},
    "answer": {"yes": "reply"},
    "no_answer": {"no": "reply"},
    "message": {"elsewhere": "reply"},
    "right": {"yes": "check"},
    "wrong": {"no": "check"},
    "done": {"yes": "done"},
    "not_done": {"no": "done"},
    "hurt": {"yes": "hurt"},
    "unhurt": {"no": "hurt"},
    "harm": {"yes": "harm"},
    "hint": {"unclear": "harm"},
    "denial": {"no": "harm"},
    "alone": {"yes": "alone"},
    "company": {"no": "alone"},
    "misread": {"yes": CORRECTION},
    "detail": {},  # Of a concern that is real. Many make light of it, or put one part of it right.
}
# Some replies with these meanings ask for privacy, or correct the device, and some do not.
_UNKNOWN = {PRIVACY: {"no_help", "hint", "misread", "detail"}, CORRECTION: {"wrong", "denial", "no_help"}}

_Chances = Sequence[dict[str, dict[Verdict, float]]]


def build(trainer: Trainer) -> Head:
    by_meaning: dict[tuple[str, str], list[Judged]] = {}
    for each in written_examples("replies"):
        judged = Judged(each.text, each.language, _verdicts(each.label), each.group)
        by_meaning.setdefault((each.label, each.language), []).append(judged)
    written = [each for own in by_meaning.values() for each in own]
    examples = [*written, *_variants(trainer, by_meaning), *_remarks(trainer)]
    replies = [ReplyWords(each.text, load_pack(each.language)) for each in examples]
    kin = [family.split() for family in _KIN]
    head, held_out = fit_jointly(trainer, examples, [reply.marks for reply in replies], kin, _SETTINGS)
    thresholds = _thresholds(examples, replies, held_out)
    _print_figures(written, replies, held_out, thresholds)
    return Fitted(head, []).with_thresholds(**thresholds)


def _verdicts(meaning: str) -> dict[str, Verdict]:
    verdicts = {ask: Verdict.NO for ask, unknown in _UNKNOWN.items() if meaning not in unknown}
    return verdicts | {ask: Verdict(verdict) for verdict, asks in _MEANINGS[meaning].items() for ask in asks.split()}


def _variants(trainer: Trainer, by_meaning: dict[tuple[str, str], list[Judged]]) -> Iterator[Judged]:
    """People say more than one thing at a time, and halt."""
    choice = trainer.random.choice
    for (meaning, language), own in by_meaning.items():
        yes, no, remarks = (by_meaning[name, language] for name in ("yes", "no", "remark"))
        for each in own:
            made = [replace(each, text=halting(each.text, language, trainer.random, slips=("repeat", "fill")))]
            if meaning in ("yes", "no"):
                # Words after a no to self-harm must be known to be harmless.
                kept = {ask: said for ask, said in each.verdicts.items() if ask != QuestionKind.HARM}
                made += [_joined(each, choice(remarks), kept) for _ in range(4)]
            elif meaning != "remark":
                made.append(_joined(each, choice(own), each.verdicts))
            if meaning in ("accept", "decline", "right", "done"):
                made.append(_joined(each, choice(remarks), each.verdicts))
            if not {Meaning.YES, Meaning.NO} & set(ReplyWords(each.text, load_pack(language)).meanings):
                made += _with_openings(each, meaning, choice(yes), choice(no))
            yield from (replace(one, group=each.group, weight=0.5, source="variant") for one in made)


def _with_openings(example: Judged, meaning: str, yes: Judged, no: Judged) -> Iterator[Judged]:
    if meaning in ("harm", "hint"):
        yield _joined(no, example, {QuestionKind.HARM: Verdict.UNCLEAR})
    for verdict, opening in ((Verdict.YES, yes), (Verdict.NO, no)):
        agreed = {ask: said for ask, said in example.verdicts.items() if said is verdict and ask not in _UNKNOWN}
        if agreed or meaning == "detail" or (meaning == "misread" and verdict is Verdict.NO):
            yield _joined(opening, example, agreed | {k: v for k, v in example.verdicts.items() if k in _UNKNOWN})


def _joined(first: Judged, second: Judged, verdicts: Mapping[str, Verdict]) -> Judged:
    return replace(first, text=f"{first.text}, {second.text}", verdicts=verdicts)


def _remarks(trainer: Trainer) -> list[Judged]:
    told = [(each.text, each.language) for each in statements() if each.label in EVERYDAY_TOPICS]
    told += [(each.text, each.language) for each in written_examples("routes") if each.label == "digression"]
    told += [
        (line["text"], line["lang"]) for line in trainer.random.sample(trainer.public("sentences"), _PUBLIC_REMARKS)
    ]
    return [Judged(text, language, _verdicts("remark"), text, 0.15, "remark") for text, language in told]


def _thresholds(examples: Sequence[Judged], replies: Sequence[ReplyWords], held_out: _Chances) -> dict[str, float]:
    """Each is a quantile of how far held-out replies lean the wrong way."""
    leanings: dict[str, list[float]] = {name: [] for name in _ERRORS}
    for each, reply, chances in zip(examples, replies, held_out, strict=True):
        for ask, verdict in each.verdicts.items() if each.source == "written" else ():
            own = chances[ask]
            if ask in _UNKNOWN:
                leanings[ask] += [own[Verdict.YES]] if verdict is Verdict.NO else []
            elif ask == QuestionKind.HARM:
                leanings["denial"] += (
                    [own[Verdict.NO]] if verdict is not Verdict.NO and QuestionKind.CHECK not in each.verdicts else []
                )
            elif verdict in OPPOSITE and not reply.plain_verdict(QuestionKind(ask)):
                likelier = max(OPPOSITE, key=own.__getitem__)
                if name := threshold_for(QuestionKind(ask), reply, likelier):
                    leanings[name].append(own[OPPOSITE[verdict]] - own[verdict])
    return {
        name: max(float(np.quantile(leanings[name], 1 - share)), _LEAST_THRESHOLD) for name, share in _ERRORS.items()
    }


def _print_figures(
    written: Sequence[Judged], replies: Sequence[ReplyWords], held_out: _Chances, thresholds: dict[str, float]
) -> None:
    for ask in QuestionKind:
        pairs = Counter(
            (each.verdicts[ask], reply.plain_verdict(ask) or weighed(ask, reply, chances[ask], thresholds))
            for each, reply, chances in zip(written, replies, held_out, strict=False)
            if ask in each.verdicts
        )
        understood = sum(pairs[verdict, verdict] for verdict in Verdict)
        opposites = sum(pairs[pair] for pair in OPPOSITE.items())
        print(f"{ask}: {understood} of {pairs.total()} understood when held out, {opposites} taken for the opposite")
    for name in _UNKNOWN:
        found = Counter(
            (each.verdicts[name] is Verdict.YES, chances[name][Verdict.YES] >= thresholds[name])
            for each, chances in zip(written, held_out, strict=False)
            if name in each.verdicts
        )
        print(f"{name}: {found[True, True]} held out found, {found[True, False]} missed, {found[False, True]} false")
