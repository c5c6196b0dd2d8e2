import pytest

from tests.intercom_scenes import house_of


@pytest.fixture
def with_phone(spoken):
    """Runs a scene with the house and Anna's phone."""

    def run(scene, questions=(), web=(), **options):
        async def staged(room):
            house = await house_of(room, **dict(web))
            await scene(room, house, await house.phone("Anna"))

        return spoken(questions, staged, **options)

    return run
