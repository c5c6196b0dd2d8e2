"""Something to hear: the card's music, books, recordings and stations, and the packs' own fables and poems."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.card.media import Programme
from appliance.card.media_order import Part, numbered
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.shelf import Shelf, built_in, next_reading, shelf_of
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.dialogue.skills.titles import find_title
from appliance.domain.answer import YesNoKind
from appliance.domain.form import Kind
from appliance.language.packs.media import Role
from appliance.language.understanding.media_grammar import media_request
from appliance.language.understanding.media_requests import (
    NAMES,
    STARTERS,
    USUAL_STEPS,
    Action,
    Division,
    MediaRequest,
    division_in,
)
from appliance.language.understanding.media_words import DIVISIONS, MEDIA, SMALL, Word, words_of
from appliance.language.words import clause_spans

_MOST_NAMED = 3
_HOLDS, _STEPS = (Action.STOP, Action.PAUSE), (Action.NEXT, Action.PREVIOUS)
_SIGNS: dict[Role | None, int] = {Role.LOUDER: 1, Role.SOFTER: -1}
_OF_NO_TITLE = {
    *(*STARTERS, *SMALL, *MEDIA, Role.POLITE, Role.ASK, Role.WISH, Role.ME, Role.VERB, Role.TELL),
    *(Role.BIT, Role.MORE, Role.ANOTHER, Role.AGAIN, Role.NEXT),
}


class Listening(PatientSkill):
    intents = (*_HOLDS, *_STEPS, Action.KEEP, Action.GO_ON, "what_to_hear", Action.READ, Action.PLAY)

    def takes(self, talk: Talk) -> bool:
        return super().takes(talk) or (talk.intent == "goodbye" and bool(self.patient.playing.programme))

    async def respond(self, talk: Talk) -> None:
        playing, request = self.patient.playing, talk.remark.media
        if talk.intent == "what_to_hear":
            _offer(await shelf_of(self.patient), talk)
            return
        action = Action.STOP if talk.intent == "goodbye" else Action(talk.route)
        is_guess = not (talk.remark.is_a_request or talk.intent == "goodbye")
        if is_guess and not await self._is_meant(action, talk):
            return
        if action is Action.KEEP:
            talk.lines, talk.ends = talk.phrase("left_as_is"), bool(playing.programme)
        elif action in _HOLDS:
            await self._hold(action, talk)
        elif action in (*_STEPS, Action.GO_ON):
            await self._go_on(replace(request, action=action), await shelf_of(self.patient), talk)
        else:
            await self._choose(request, await shelf_of(self.patient), talk)
        await talk.committed()
        playing.note(replace(request, action=action))

    def due(self) -> ProactivePrompt | None:
        async def apologise(talk: Talk) -> None:
            talk.say("cannot_play", title=self.patient.playing.failed)
            talk.ends, self.patient.playing.failed = True, ""

        return ProactivePrompt(Priority.REMINDER, apologise) if self.patient.playing.failed else None

    async def _is_meant(self, action: Action, talk: Talk) -> bool:
        """The classifier hardly tells "turn it down" from "turn it off", so its guess never breaks into anything."""
        may_begin = action in _STEPS and talk.remark.media.names_media
        if not (self.patient.playing.current or may_begin) or action in (Action.GO_ON, Action.KEEP):
            return True
        if action in (Action.PLAY, Action.READ) and talk.remark.media.has_name:
            return True
        is_meant = await agrees(talk, f"shall_i_{Action.PLAY if action is Action.READ else action}")
        talk.ends = not is_meant and talk.passed is None and bool(self.patient.playing.programme)
        return is_meant

    async def _hold(self, action: Action, talk: Talk) -> None:
        """After a pause the talk stays open, so that "go on" needs no name."""
        playing, talk.route, talk.whole = self.patient.playing, action, True
        is_pause = action is Action.PAUSE and bool(playing.current)
        otherwise = "nothing_playing" if talk.remark.media.is_sure else "goodbye"  # "That's enough."
        talk.say("paused" if is_pause else "stopped_playing" if playing.current else otherwise)
        talk.ends = not is_pause
        await talk.committed()
        playing.hold()

    async def _go_on(self, request: MediaRequest, shelf: Shelf, talk: Talk) -> None:
        """From where it was, or from the start of a part before or after that."""
        playing = self.patient.playing
        found = await shelf.find(request.name) if None in request.roles else None
        programme = found.programme if found and found.sure else playing.current
        is_specific = request.names_media or request.action is Action.GO_ON or Role.PLAY in request.roles
        is_another = request.action is Action.GO_ON and request.names_media
        if not found and is_specific and (is_another or not (programme and shelf.suits(programme, request))):
            programme = shelf.last_played(request) or programme
        if not programme and Role.READ in request.roles and request.roles & {Role.STORY, Role.POEM}:  # "Go on, read…"
            readings = [each for each in talk.pack.talk.readings if each.is_poem == (Role.POEM in request.roles)]
            talk.route, talk.lines = Action.READ, next_reading(readings, talk)
        elif not programme:
            talk.say("nothing_to_go_on_with" if request.action is Action.GO_ON else "nothing_playing")
        elif request.action is not Action.GO_ON:
            await self._step(programme, request, shelf, talk)
        elif (request.is_sure and (found or None not in request.roles)) or await agrees(
            talk, "shall_i_go_on", title=programme.title
        ):
            await self._begin(programme, shelf, talk)

    async def _step(self, programme: Programme, request: MediaRequest, shelf: Shelf, talk: Talk) -> None:
        steps = (1 if request.steps is None else request.steps) * (1 if request.action is Action.NEXT else -1)
        if not steps and (programme.url or (Role.FROM_THE_START in request.roles and not request.roles & DIVISIONS)):
            await self._begin(programme, shelf, talk, afresh=True)
            return
        path, position = self.patient.playing.place_in(programme) or (None, 0.0)
        parts = await shelf.parts(programme)
        path = path or (parts[0].path if parts else None)
        if len(parts) == 1 and steps and (album := shelf.album_of(programme)):
            programme, parts = album, await shelf.parts(album)
        row: Sequence[Part | Programme] = parts
        if len(parts) < 2 and steps and not programme.is_folder:
            row = others = shelf.beside(programme)
            here = next((n for n, each in enumerate(others) if each.title == programme.title), 0)
        else:
            own = [n for n, part in enumerate(parts) if part.path == path] or [0]
            here = max((n for n in own if parts[n].start_seconds <= position), default=own[0])
        if not 0 <= here + steps < len(row):
            talk.say("nothing_after" if steps > 0 else "nothing_before")
            talk.ends = bool(self.patient.playing.programme)
        elif isinstance(chosen := row[here + steps], Part):
            await self._begin(programme, shelf, talk, chosen, is_brief=True)
        else:
            await self._begin(chosen, shelf, talk, afresh=True, is_brief=True)

    async def _choose(self, request: MediaRequest, shelf: Shelf, talk: Talk) -> None:
        words, afresh = _from_the_verb(request.words), Role.FROM_THE_START in request.roles
        found, division = await shelf.find(words), division_in(words)
        sign = _SIGNS.get(words[-1].role, 0) if words and not (found and found.sure) else 0
        if sign and (unqualified := await shelf.find(words[:-1])) and unqualified.sure:  # "Play Mina quietly."
            found = unqualified
            await talk.committed()
            self.patient.playing.turn_to(self.patient.playing.remembered.volume + sign * USUAL_STEPS)
        if division and not (found and found.sure and found.is_whole and not shelf.is_division(found.programme)):
            await self._begin_division(division, shelf, talk)
        elif found and not found.sure:
            talk.lines += talk.phrase("dont_have_that") if request.is_sure else []
            if await agrees(talk, "shall_i_play_this", title=found.programme.title):
                await self._begin_in_its_book(found.programme, shelf, talk, afresh=afresh)
        elif found:
            await self._begin_in_its_book(found.programme, shelf, talk, afresh=afresh)
        elif reading := _reading(request, words, talk):
            talk.route, talk.lines = Action.READ, reading
        elif all(word.role in _OF_NO_TITLE for word in words) or (not request.action and _is_vague(words)):
            await self._begin_any(request, shelf, talk)
        else:
            talk.say("dont_have_that")
            _offer(shelf, talk)

    async def _begin_any(self, request: MediaRequest, shelf: Shelf, talk: Talk) -> None:
        playing = self.patient.playing
        current = playing.current if playing.current and shelf.suits(playing.current, request) else None
        if current and Role.ANOTHER in request.roles and request.roles & {Role.TRACK, Role.CHAPTER, Role.STATION}:
            talk.route = Action.NEXT
            await self._step(current, MediaRequest(action=Action.NEXT), shelf, talk)
        elif programme := (None if Role.ANOTHER in request.roles else current) or shelf.any_for(request):
            await self._begin(programme, shelf, talk)
        else:
            talk.say("dont_have_that")
            _offer(shelf, talk)

    async def _begin_division(self, division: Division, shelf: Shelf, talk: Talk) -> None:
        """Of the book that is named, or that is being heard. Otherwise it asks which."""
        rest = [word for word in division.rest if word.role in NAMES | SMALL | STARTERS | MEDIA]
        found, kind = await shelf.find(rest), MediaRequest((Word("", role=division.kind),))
        book = found.programme if found and found.sure else None
        if not book and not any(word.role in NAMES for word in rest):
            book = self.patient.playing.current
            book = book if book and shelf.suits(book, kind) else shelf.last_played(kind) or await _which(shelf, talk)
            if not book:
                return
        if not book:
            talk.say("dont_have_that")
            _offer(shelf, talk)
            return
        if len(parts := await shelf.parts(book)) == 1 and not book.is_folder and (album := shelf.album_of(book)):
            book, parts = album, await shelf.parts(album)
        if parts and (part := numbered(parts, division.kind, division.number)):
            await self._begin_in_its_book(book, shelf, talk, part)
        else:
            talk.say("no_such_part", title=book.title)

    async def _begin_in_its_book(
        self, programme: Programme, shelf: Shelf, talk: Talk, part: Part | None = None, *, afresh: bool = False
    ) -> None:
        """A chapter or a disc runs on into the next, and the place that is kept is the book's."""
        if shelf.is_division(programme) and (book := shelf.album_of(programme)):
            programme, part = book, part or (await shelf.parts(programme))[0]
        await self._begin(programme, shelf, talk, part, afresh=afresh)

    async def _begin(
        self,
        programme: Programme,
        shelf: Shelf,
        talk: Talk,
        part: Part | None = None,
        *,
        afresh: bool = False,
        is_brief: bool = False,
    ) -> None:
        playing, title = self.patient.playing, programme.title
        if part and part.title not in ("", title):
            title = part.title if is_brief else f"{title}, {part.title}"
        if not playing.has_loudspeaker:
            talk.say("only_at_bedside", title=title)
            return
        place = (part.path, part.start_seconds) if part else None if afresh else playing.place_in(programme)
        talk.say("now_playing" if is_brief else "going_on_with" if place and not part else "playing", title=title)
        in_order = dict.fromkeys(each.path for each in await shelf.parts(programme))
        await talk.committed()
        talk.ends = True
        playing.begin(replace(programme, files=tuple(in_order)))
        playing.reach(programme, *place or ())


async def agrees(talk: Talk, key: str, **fields: object) -> bool:
    question = talk.phrase(key, **fields)
    answer = await talk.yes_or_no(YesNoKind.OFFER, question, question)
    if not answer.is_yes and answer.is_on_the_subject:
        talk.say("left_as_is")
    return answer.is_yes


async def _which(shelf: Shelf, talk: Talk) -> Programme | None:
    def named_in(remark: Remark) -> Programme | None:
        said = (Word("", role=Role.PLAY), *words_of(remark.turn.text, talk.pack.code))
        found = find_title(said, shelf.programmes, talk.pack)
        return found.programme if found and found.sure else None

    answer = await talk.ask(Ask(talk.phrase("of_which"), Kind.OPEN, claims=lambda remark: bool(named_in(remark))))
    return named_in(answer.remark) if answer.is_settled else None


def _from_the_verb(words: Sequence[Word]) -> Sequence[Word]:
    """Without what leads up to it, as in "stop and play Mina"."""
    verb = next((place for place, word in enumerate(words) if word.role in STARTERS), 0)
    return words if any(word.role in NAMES | MEDIA | {Role.VERB} for word in words[:verb]) else words[verb:]


def _is_vague(words: Sequence[Word]) -> bool:
    """Of a wish that only the classifier saw: it has a kind, and nothing after that could be a title."""
    kinds = [place for place, word in enumerate(words) if word.role in (Role.MUSIC, Role.STATION)]
    return (
        bool(kinds)
        and words[kinds[0] - 1].role is not None
        and not any(word.role in NAMES for word in words[kinds[0] :])
    )


def _reading(request: MediaRequest, words: Sequence[Word], talk: Talk) -> list[Line]:
    readings, wants_poem = talk.pack.talk.readings, Role.POEM in request.roles
    names_a_subject = _names_a_subject(words)
    if found := find_title(words, built_in(talk.pack), talk.pack):
        fitting = [each for each in readings if each.title == found.programme.title and found.sure]
    else:
        # In "Tell me a story. Nothing sad", the rest is no title.
        first = media_request(talk.text[slice(*clause_spans(talk.text)[0])], talk.pack)
        names_none = first.is_sure and first.names_media and not first.has_name
        is_described = Role.STORY in request.roles and not names_a_subject  # "A nice gentle story".
        is_untitled = names_none or is_described or not (request.has_name and request.action)
        is_any_story = is_untitled and talk.route == Action.READ and not request.roles & {Role.BOOK, Role.CHAPTER}
        is_any = wants_poem or is_any_story  # In "a poem about the sea", what follows is no title.
        fitting = [each for each in readings if each.is_poem == wants_poem and is_any]
    if not fitting:
        return []
    opening = talk.phrase("only_a_few") if names_a_subject and not found else []
    return [*opening, *next_reading(fitting, talk)]


def _names_a_subject(words: Sequence[Word]) -> bool:
    """As in "a poem about the sea"."""
    kind = next((place for place, word in enumerate(words) if word.role in (Role.POEM, Role.STORY)), len(words))
    return any(word.role in NAMES for word in words[kind:])


def _offer(shelf: Shelf, talk: Talk) -> None:
    """By this route, a title alone is a request in the next turn."""
    titles = list(dict.fromkeys(each.title for each in shelf.programmes if not shelf.is_division(each)))[:_MOST_NAMED]
    talk.route = "what_to_hear"
    talk.lines += (
        talk.phrase("i_have_these", titles=talk.phrasing.all_of(titles)) if titles else talk.phrase("only_fables")
    )
