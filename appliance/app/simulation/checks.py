"""What must hold of any interview, judged from outside: by its transcript and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from appliance.app.simulation.personas import Actor
from appliance.app.simulation.transports import Cue, Transport
from appliance.dialogue.agents.asking import ask, json_in, request_for
from appliance.domain.interview import InterviewStatus, QuestionStatus, Speaker
from appliance.domain.moves import Move
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences
from appliance.language.words import plain
from appliance.models.llm import Llm
from appliance.records.reports.document import Part

MOST_TURNS_A_QUESTION = 3

_SAME_OPENERS = 3
_LEAST_COHERENT = 0.8
_VERDICT = {"type": "object", "properties": {"coherent": {"type": "boolean"}}, "required": ["coherent"]}


@dataclass(frozen=True)
class Check:
    """It has passed when it found no `faults`."""

    name: str
    faults: Sequence[str]


@dataclass(frozen=True)
class Run:
    """Each of `said` answers the cue at its own position. It was `cut` short on purpose."""

    cues: list[Cue]
    said: list[str]
    report: Part
    cut: bool

    def transcript(self) -> str:
        lines = [f"Device:  {self.cues[0].reply}"]
        for said, cue in zip(self.said, self.cues[1:], strict=True):
            lines += [f"Patient: {said}", f"Device:  {cue.reply}"]
        return "\n".join(lines) + "\n"


async def hold(transport: Transport, actor: Actor, turns: int | None) -> Run:
    cues, said = [await transport.start()], list[str]()
    # Room for pauses and for "Shall I call someone?", which are not turns on a question.
    bound = 2 * MOST_TURNS_A_QUESTION * len((await transport.report())["questions"])
    while not cues[-1].done and len(said) < min(turns or bound, bound):
        said.append(await actor.reply_to(cues[-1]))
        cues.append(await transport.say(said[-1]))
    return Run(cues, said, await transport.report(), cut=not cues[-1].done and len(said) < bound)


def checks_of(run: Run, pack: Pack) -> list[Check]:
    status = run.report["status"]
    return [
        Check("ends", [] if run.cut or status == InterviewStatus.COMPLETED else [f"it is {status}"]),
        Check("coverage", list(_unasked(run))),
        Check("duplicates", list(_asked_twice(run))),
        Check("openers", list(_repeated_openers(run, pack))),
        Check("neutrality", list(_leading(run, pack))),
    ]


async def coherence(run: Run, pack: Pack, judge: Llm) -> Check:
    """A judge errs too, so a few objections are let pass."""
    faults = []
    for said, cue in zip(run.said, run.cues[1:], strict=True):
        request = request_for(pack.prompts["judge"], "judge", _VERDICT, said=said, reply_given=cue.reply)
        call = await ask(judge, "judge", request, [])
        if not call or json_in(call.output).get("coherent") is not True:
            faults.append(f"{said!r} got {cue.reply!r}" if call else "the judge did not answer")
    return Check("coherence", faults if len(faults) > (1 - _LEAST_COHERENT) * len(run.said) else [])


def _unasked(run: Run) -> Iterator[str]:
    questions, spoken = run.report["questions"], " ".join(cue.reply for cue in run.cues)
    reached = [question["id"] for question in questions].index(run.cues[-1].question) if run.cut else len(questions)
    for question in questions[:reached]:
        if question["status"] != QuestionStatus.SKIPPED and question["text"] not in spoken:
            yield f"{question['id']} was not read word for word"


def _asked_twice(run: Run) -> Iterator[str]:
    """Saying it again before it is answered, or going back at the patient's wish, is no duplicate."""
    questions = {question["id"]: question for question in run.report["questions"]}
    left: set[str] = set()
    returning = False
    for id_, stay in groupby(run.cues, lambda cue: cue.question):
        if id_ is None:
            continue
        went_back = any(turn["role"] in (Move.GO_BACK, Move.RECALL) for turn in questions[id_]["turns"])
        is_read = any(questions[id_]["text"] in cue.reply for cue in stay)
        if id_ in left and is_read and not (went_back or returning):
            yield f"{id_} was asked again"
        returning = id_ in left
        left.add(id_)


def _repeated_openers(run: Run, pack: Pack) -> Iterator[str]:
    for opener, row in groupby(sentences(cue.reply, pack)[0] for cue in run.cues):
        if len(list(row)) >= _SAME_OPENERS:
            yield f"{_SAME_OPENERS} replies in a row begin {opener!r}"


def _leading(run: Run, pack: Pack) -> Iterator[str]:
    """Of what stands around the questions. An explanation may be the form's own, which the report does not hold."""
    for question in run.report["questions"]:
        grounds = plain(" ".join([question["text"], question.get("intro", ""), *run.said]), pack)
        for turn in question["turns"]:
            if turn["speaker"] == Speaker.DEVICE and turn["role"] in (Move.ACKNOWLEDGE, Move.FOLLOW_UP):
                words = plain(turn["text"], pack)
                if any(symptom.search(words) and not symptom.search(grounds) for symptom in pack.guard.symptoms):
                    yield f"{turn['text']!r} suggests a symptom"
                if pack.guard.advice.search(words) and turn["text"] not in pack.phrases["no_medicine_advice"]:
                    yield f"{turn['text']!r} gives advice"
