"""`conversation.pdf`: what a clinician needs in three minutes, then the conversation behind each answer."""

from collections import Counter
from collections.abc import Iterator

from appliance.domain.moves import Move
from appliance.records.reports.document import Part
from appliance.records.reports.paper import ACCENT, BLUSH, GREY, INDENT, INK, RULE, WARNING, Cell, Paper
from appliance.records.reports.report_text import quote, shortened, whole_sentences

# So that a long form's first page still holds every section.
_MAX_FLAGS, _MAX_CHANGES = 6, 6
_NESTED = 8
# The device's words that shaped an answer. Greetings and thanks are only in the JSON.
_PROMPTS = {Move.FOLLOW_UP, Move.EXPLAIN, Move.HINT, Move.READ_BACK, Move.NUDGE, Move.CORRECTED, Move.CHECK_STOP}


def draw_pdf(report: Part) -> bytes:
    pdf = _Report(report)
    pdf.draw_heading()
    pdf.draw_flags()
    pdf.draw_scores()
    pdf.draw_changes()
    pdf.draw_answers()
    pdf.draw_conversation()
    pdf.draw_facts()
    return bytes(pdf.output())


class _Report(Paper):
    def __init__(self, report: Part) -> None:
        super().__init__([report])
        self._report = report
        self._questions: list[tuple[int, Part]] = list(enumerate(report["questions"], 1))

    def draw_heading(self) -> None:
        report, labels, form = self._report, self.labels, self._report["form"]
        self.heading(form["name"], f"{form['description']} ({labels['version'].format_map(form)})".strip())
        statuses = [question["status"] for _, question in self._questions if question["status"] != "skipped"]
        answered = statuses.count("answered")
        tally = labels["tally"].format(answered=answered, total=len(statuses))
        start, end = self.words.time(report["started_at"]), self.words.time(report["updated_at"])
        self.labelled(labels["when"], f"{start} – {end.removeprefix(start[:-5])}")
        whole = report["status"] == "completed" and answered
        self.labelled(labels["status"], f"{labels[report['status']]} · {tally}", INK if whole else WARNING)
        for name, count in Counter(q["answered_by"] for _, q in self._questions if q["answered_by"]).items():
            share = labels["share"].format(count=count, total=answered)
            self.labelled("", f"{labels['answered_by'].format(name=name)}: {share}", WARNING)

    def draw_flags(self) -> None:
        flags = list(self.words.flags(self._report))
        self.section(self.labels["flags"])
        rows = [
            [
                Cell(flag.grade, WARNING, True),
                Cell(shortened(flag.about, 130)),
                Cell(shortened(whole_sentences(flag.text, 160), 240), WARNING, True),
            ]
            for flag in flags[:_MAX_FLAGS]
        ]
        if rows:
            self.rows((15, 38, 47), rows, fill=BLUSH)
        else:
            self.paragraph(self.labels["no_flags"], 9)
        self._more(len(flags) - _MAX_FLAGS, "more_flags")
        # No flag is no comfort where the question went unanswered.
        unknown = [str(n) for n, q in self._questions if q["can_flag"] and q["status"] not in ("answered", "skipped")]
        if unknown:
            self.paragraph(self.labels["unchecked"].format(numbers=shortened(", ".join(unknown), 100)), 9, WARNING)

    def draw_scores(self) -> None:
        if scores := self._report["scores"]:
            self.section(self.labels["scores"])
            rows = [
                [Cell(s["name"]), Cell(self.words.score(s), WARNING if s["missing"] or s["flagged"] else INK, True)]
                for s in scores
            ]
            self.rows((40, 60), rows)

    def draw_changes(self) -> None:
        if not self._report["previous_at"]:
            return
        words = self.words
        self.section(self.labels["changes"].format(when=words.time(self._report["previous_at"])))
        scores = [score for score in self._report["scores"] if _can_compare(score)]
        questions = [(number, question) for number, question in self._questions if _can_compare(question)]
        changes = [(s["name"], words.total(s["previous"]), words.total(s)) for s in scores if _has_changed(s)]
        changes += [
            (f"{number}. {q['text']}", words.with_qualifier(q, q["previous"]), words.with_qualifier(q, q))
            for number, q in questions
            if _has_changed(q)
        ]
        rows = [
            [Cell(shortened(title, 110)), Cell(f"{shortened(before, 55)} → {shortened(now, 55)}", INK, True)]
            for title, before, now in changes
        ]
        if rows:
            self.rows((63, 37), rows[:_MAX_CHANGES])
        else:
            self.paragraph(self.labels["unchanged" if scores or questions else "nothing_to_compare"], 9)
        self._more(len(rows) - _MAX_CHANGES, "more_changes")

    def draw_answers(self) -> None:
        self.section(self.labels["answers"])
        head = ["", self.labels["question"], self.labels["answer"], self.labels["last_time"]]
        columns = 4 if any(question["previous"] for _, question in self._questions) else 3
        widths = (6, 45, 35, 14) if columns == 4 else (6, 50, 44)
        self.rows(widths, (row[:columns] for row in self._answer_rows(columns)), head[:columns])

    def _answer_rows(self, columns: int) -> Iterator[list[Cell]]:
        intro = None
        for number, question in self._questions:
            if question.get("intro") not in (intro, None):
                yield [Cell(""), Cell(question["intro"], ACCENT, span=columns - 1)]
            intro, unasked = question.get("intro"), question["status"] in ("not_asked", "skipped")
            is_plain = question["status"] == "answered" and not question["flagged"]
            colour = INK if is_plain else GREY if unasked and not question["turns"] else WARNING
            answer = self.words.answer(question)
            is_bare = question["value"] is not None and "\n" not in answer and not question["qualifier"]
            before = self.words.with_qualifier(question, question["previous"]) if question["previous"] else ""
            yield [
                Cell(str(number), GREY),
                Cell(question["text"], GREY if unasked else INK),
                Cell("⚑ " * question["flagged"] + answer, colour, is_bare),
                Cell(shortened(before, 60), ACCENT if _has_changed(question) else GREY, _has_changed(question)),
            ]

    def draw_conversation(self) -> None:
        asked = [(number, question) for number, question in self._questions if question["turns"]]
        if asked:
            self.section(self.labels["conversation"], room=self.eph if self.page_no() == 1 else 40)
        for number, question in asked:
            self.keep_together(22)
            self.paragraph(f"{number}. {question['text']}", 9, bold=True)
            inset = 0
            for turn in question["turns"]:
                inset = _NESTED if turn["role"] == Move.FOLLOW_UP else inset
                self._draw_turn(turn, inset)
            for finding in (each for each in question["findings"] if each["reply"]):
                self.labelled(self.labels["device"], finding["asked"], GREY, inset=_NESTED)
                self.labelled(self.labels["patient"], quote(finding | {"text": finding["reply"]}), inset=_NESTED)
            if recorded := self.words.recorded(question):
                colour = ACCENT if question["status"] == "answered" else WARNING
                self.labelled(self.labels["recorded"], "\n".join([recorded, *self.words.notes(question)]), colour)
            self.ln(2.5)

    def _draw_turn(self, turn: Part, inset: float) -> None:
        page, top = self.page_no(), self.y
        if turn["speaker"] == "patient":
            speaker = self.fitted(turn["answered_by"] or self.labels["patient"], INDENT - 2, 8.5)
            self.labelled(speaker, quote(turn), WARNING if turn["urgent"] else INK, inset=inset)
        elif turn["role"] in _PROMPTS or (turn["role"] == Move.ASK and turn["interrupted"]):
            cut = f" {self.labels['interrupted']}" if turn["interrupted"] else ""
            self.labelled(self.labels["device"], turn["text"] + cut, GREY, inset=inset)
        if inset:
            self.set_draw_color(*RULE)
            left = self.l_margin + inset - 2
            self.line(left, top if page == self.page_no() else self.t_margin, left, self.y)

    def draw_facts(self) -> None:
        if facts := self._report["facts"]:
            self.section(self.labels["facts"])
            self.paragraph(self.labels["facts_note"], 8.5, GREY)
            said = [{"text": fact["quote"], "transcribed": self.transcribed, "sure": True} for fact in facts]
            self.rows((45, 55), ([Cell(f["text"]), Cell(quote(s), GREY)] for f, s in zip(facts, said, strict=True)))

    def _more(self, count: int, label: str) -> None:
        if count > 0:
            self.paragraph(self.labels[label].format(count=count), 8.5, GREY)


def _can_compare(part: Part) -> bool:
    return part["previous"] is not None and part["value"] is not None


def _has_changed(part: Part) -> bool:
    return _can_compare(part) and part["previous"]["value"] != part["value"]
