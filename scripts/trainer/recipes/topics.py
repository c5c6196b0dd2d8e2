"""What a question or a statement is about, which says whether a remark answers the question."""

import numpy as np

from appliance.language.understanding.classifier import Head
from appliance.language.understanding.reply_classifiers import ANY_TOPIC, relevance
from trainer.fitting import HeadSettings, Trainer
from trainer.replies import EVERYDAY_TOPICS, form_questions, print_recall, statements

_SETTINGS = HeadSettings(landmarks=450, buckets=2**12)
_ANSWERS_KEPT = 0.95


def build(trainer: Trainer) -> Head:
    questions, told = form_questions(), statements()
    examples = [*questions, *told]
    fitted = trainer.fit(examples, _SETTINGS)
    print_recall(examples, fitted.held_out)
    embeddings = trainer.embeddings([each.text for each in examples])
    scores: dict[bool, list[float]] = {True: [], False: []}
    for q, question in enumerate(questions):
        for s, statement in enumerate(told, len(questions)):
            if statement.language == question.language and statement.label in EVERYDAY_TOPICS:
                score = relevance(fitted.held_out[q], fitted.held_out[s], float(embeddings[q] @ embeddings[s]))
                scores[question.label in (statement.label, ANY_TOPIC)].append(score)
    relevant = float(np.quantile(scores[True], 1 - _ANSWERS_KEPT))
    print(f"Remarks off the topic that are taken for answers: {np.mean(np.array(scores[False]) >= relevant):.1%}")
    return fitted.with_thresholds(relevant=relevant)
