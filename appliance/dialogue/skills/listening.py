"""Something to hear: the card's music, books, recordings and stations, and the packs' own fables and poems."""

import asyncio
from difflib import get_close_matches
from functools import partial

from appliance.card.media import Programme, survey_media
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.playing import Place
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Response, SkillContext
from appliance.language.understanding.numerals import in_digits
from appliance.language.words import stems, without

_MOST_NAMED = 3
_ALIKE = 0.8


class Listening(PatientSkill):
    intents = ("stop_playing", "go_on_playing", "what_to_hear", "read_aloud", "play")

    async def respond(self, context: SkillContext) -> Response | None:
        playing, intent = self.patient.playing, context.intent
        if intent == "stop_playing" or (intent == "goodbye" and playing.programme):
            context.effects.append(partial(self._play, None))
            return Response("stop_playing", context.say("stopped_playing"), ends=True, whole=True)
        if intent not in self.intents:
            return None
        stations = [Programme(station.name, url=str(station.url)) for station in self.patient.settings.radio]
        shelf = (await asyncio.to_thread(survey_media, self.patient.forms.card)).programmes + stations
        if intent == "what_to_hear":
            return Response(intent, _offer(shelf, context))
        wanted = _key_words(
            without(
                " ".join(in_digits(context.text, context.pack)),
                context.pack.talk.cues["any_media"],
                context.pack.talk.cues["poem"],
                context.pack.words.padding,
            ),
            context,
        )
        if chosen := _named(shelf, wanted, context) or (None if wanted else self._any(shelf, context)):
            return self._begin(chosen, context)
        if reading := _built_in(wanted, context):
            return Response("read_aloud", reading)
        return Response(intent, context.say("dont_have_that") + _offer(shelf, context))

    def due(self) -> ProactivePrompt | None:
        def apologise(context: SkillContext) -> Response:
            title, self.patient.playing.failed = self.patient.playing.failed, ""
            return Response("errand", context.say("cannot_play", title=title), ends=True)

        return ProactivePrompt(Priority.REMINDER, apologise) if self.patient.playing.failed else None

    def _any(self, shelf: list[Programme], context: SkillContext) -> Programme | None:
        """What was last played, to go on with it. Otherwise the longest unplayed of the kind that is meant."""
        cues, played = context.pack.talk.cues, list(self.patient.playing.places.by_title)
        recency = {programme: played.index(programme.title) if programme.title in played else -1 for programme in shelf}
        if context.intent == "go_on_playing":
            return max((each for each in shelf if recency[each] >= 0), key=recency.__getitem__, default=None)
        if cues["station"].search(context.words):
            return next((each for each in shelf if each.url), None)
        if context.intent == "read_aloud":
            is_book = cues["book"].search(context.words)
            return max((each for each in shelf if each.is_text and is_book), key=recency.__getitem__, default=None)
        sounds = [each for each in shelf if each.files and not each.is_text]
        music = [each for each in sounds if cues["music"].search(" ".join(in_digits(each.title, context.pack)))]
        return min(music or sounds, key=recency.__getitem__, default=None)

    def _begin(self, programme: Programme, context: SkillContext) -> Response:
        playing = self.patient.playing
        if not playing.has_loudspeaker:
            return Response("play", context.say("only_at_bedside", title=programme.title))
        is_resumed = playing.place_in(programme) != Place() and not context.pack.talk.cues["from_the_start"].search(
            context.words
        )
        context.effects.append(partial(self._play, programme, None if is_resumed else Place()))
        return Response(
            "play", context.say("going_on_with" if is_resumed else "playing", title=programme.title), ends=True
        )

    async def _play(self, programme: Programme | None, place: Place | None = None) -> None:
        self.patient.playing.programme = programme
        if programme and place:
            self.patient.playing.reach(programme, place)


def _named(shelf: list[Programme], wanted: set[str], context: SkillContext) -> Programme | None:
    """Most of what they named must be in its title, numbers above all: Radio 3 is not Radio 4."""
    scores = {each: _likeness(wanted, _key_words(each.title, context)) for each in shelf}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 0.5 else None


def _likeness(wanted: set[str], title: set[str]) -> float:
    found = {
        word for word in wanted if word in title or (not word.isdigit() and get_close_matches(word, title, 1, _ALIKE))
    }
    if not found or any(word.isdigit() for word in wanted - found):
        return 0
    return len(found) / len(wanted) + 0.01 * len(found) / len(title)


def _built_in(wanted: set[str], context: SkillContext) -> list[Line]:
    readings, wants_poem = context.pack.talk.readings, bool(context.pack.talk.cues["poem"].search(context.words))
    if wanted:
        fitting = [each for each in readings if _likeness(wanted, _key_words(each.title, context)) >= 0.5]
    else:
        fitting = [each for each in readings if each.is_poem == wants_poem and context.intent == "read_aloud"]
    if not fitting:
        return []
    context.phrases_used[key := f"readings_{wants_poem}"] += 1
    reading = fitting[(context.phrases_used[key] - 1) % len(fitting)]
    return [Line(f"{reading.title}."), Line(" ".join(reading.text.split()))]


def _offer(shelf: list[Programme], context: SkillContext) -> list[Line]:
    titles = list(dict.fromkeys(each.title for each in shelf))[:_MOST_NAMED]
    return context.say("i_have_these", titles=context.phrasing.all_of(titles)) if titles else context.say("only_fables")


def _key_words(text: str, context: SkillContext) -> set[str]:
    return stems(" ".join(in_digits(text, context.pack)), context.pack)
