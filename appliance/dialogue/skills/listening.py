"""Something to hear: the card's music, books, recordings and stations, and the packs' own fables and poems."""

import asyncio
from difflib import get_close_matches

from appliance.card.media import Programme, survey_media
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.playing import Place
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.language.understanding.numerals import in_digits
from appliance.language.words import stems, without

_MOST_NAMED = 3
_ALIKE = 0.8


class Listening(PatientSkill):
    intents = ("stop_playing", "go_on_playing", "what_to_hear", "read_aloud", "play")

    def takes(self, talk: Talk) -> bool:
        return super().takes(talk) or (talk.intent == "goodbye" and bool(self.patient.playing.programme))

    async def respond(self, talk: Talk) -> None:
        if talk.intent in ("stop_playing", "goodbye"):
            talk.route, talk.lines, talk.ends, talk.whole = "stop_playing", talk.phrase("stopped_playing"), True, True
            await talk.committed()
            self.patient.playing.programme = None
            return
        stations = [Programme(station.name, url=str(station.url)) for station in self.patient.settings.radio]
        shelf = (await asyncio.to_thread(survey_media, self.patient.forms.card)).programmes + stations
        if talk.intent == "what_to_hear":
            talk.lines = _offer(shelf, talk)
            return
        wanted = _key_words(
            without(
                " ".join(in_digits(talk.text, talk.pack)),
                talk.pack.talk.cues["any_media"],
                talk.pack.talk.cues["poem"],
                talk.pack.words.padding,
            ),
            talk,
        )
        if chosen := _named(shelf, wanted, talk) or (None if wanted else self._any(shelf, talk)):
            await self._begin(chosen, talk)
        elif reading := _built_in(wanted, talk):
            talk.route, talk.lines = "read_aloud", reading
        else:
            talk.lines = talk.phrase("dont_have_that") + _offer(shelf, talk)

    def due(self) -> ProactivePrompt | None:
        async def apologise(talk: Talk) -> None:
            talk.say("cannot_play", title=self.patient.playing.failed)
            talk.ends, self.patient.playing.failed = True, ""

        return ProactivePrompt(Priority.REMINDER, apologise) if self.patient.playing.failed else None

    def _any(self, shelf: list[Programme], talk: Talk) -> Programme | None:
        """What was last played, to go on with it. Otherwise the longest unplayed of the kind that is meant."""
        cues, played = talk.pack.talk.cues, list(self.patient.playing.places.by_title)
        recency = {programme: played.index(programme.title) if programme.title in played else -1 for programme in shelf}
        if talk.intent == "go_on_playing":
            return max((each for each in shelf if recency[each] >= 0), key=recency.__getitem__, default=None)
        if cues["station"].search(talk.words):
            return next((each for each in shelf if each.url), None)
        if talk.intent == "read_aloud":
            is_book = cues["book"].search(talk.words)
            return max((each for each in shelf if each.is_text and is_book), key=recency.__getitem__, default=None)
        sounds = [each for each in shelf if each.files and not each.is_text]
        music = [each for each in sounds if cues["music"].search(" ".join(in_digits(each.title, talk.pack)))]
        return min(music or sounds, key=recency.__getitem__, default=None)

    async def _begin(self, programme: Programme, talk: Talk) -> None:
        playing, talk.route = self.patient.playing, "play"
        if not playing.has_loudspeaker:
            talk.say("only_at_bedside", title=programme.title)
            return
        is_resumed = playing.place_in(programme) != Place() and not talk.pack.talk.cues["from_the_start"].search(
            talk.words
        )
        talk.say("going_on_with" if is_resumed else "playing", title=programme.title)
        await talk.committed()
        talk.ends, playing.programme = True, programme
        if not is_resumed:
            playing.reach(programme, Place())


def _named(shelf: list[Programme], wanted: set[str], talk: Talk) -> Programme | None:
    """Most of what they named must be in its title, numbers above all: Radio 3 is not Radio 4."""
    scores = {each: _likeness(wanted, _key_words(each.title, talk)) for each in shelf}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 0.5 else None


def _likeness(wanted: set[str], title: set[str]) -> float:
    found = {
        word for word in wanted if word in title or (not word.isdigit() and get_close_matches(word, title, 1, _ALIKE))
    }
    if not found or any(word.isdigit() for word in wanted - found):
        return 0
    return len(found) / len(wanted) + 0.01 * len(found) / len(title)


def _built_in(wanted: set[str], talk: Talk) -> list[Line]:
    readings, wants_poem = talk.pack.talk.readings, bool(talk.pack.talk.cues["poem"].search(talk.words))
    if wanted:
        fitting = [each for each in readings if _likeness(wanted, _key_words(each.title, talk)) >= 0.5]
    else:
        fitting = [each for each in readings if each.is_poem == wants_poem and talk.intent == "read_aloud"]
    if not fitting:
        return []
    talk.phrases_used[key := f"readings_{wants_poem}"] += 1
    reading = fitting[(talk.phrases_used[key] - 1) % len(fitting)]
    return [Line(f"{reading.title}."), Line(" ".join(reading.text.split()))]


def _offer(shelf: list[Programme], talk: Talk) -> list[Line]:
    titles = list(dict.fromkeys(each.title for each in shelf))[:_MOST_NAMED]
    return talk.phrase("i_have_these", titles=talk.phrasing.all_of(titles)) if titles else talk.phrase("only_fables")


def _key_words(text: str, talk: Talk) -> set[str]:
    return stems(" ".join(in_digits(text, talk.pack)), talk.pack)
