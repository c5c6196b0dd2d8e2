"""An utterance's affect. Telling a symptom is calm, however unpleasant it is."""

from appliance.language.understanding.classifier import Head
from trainer.examples import written_examples
from trainer.fitting import HeadSettings, Trainer
from trainer.replies import halting, print_recall, public_examples, relabelled, sifted, statements

_SETTINGS = HeadSettings(landmarks=600, buckets=2**13)
# GoEmotions' labels for each affect, with how many to take and what each weighs.
_COMMENTS = {
    "calm": ({"neutral", "admiration", "approval", "gratitude", "joy", "amusement", "optimism", "love"}, 1200, 0.3),
    "confused": ({"confusion"}, 300, 1.0),
    "frustrated": ({"anger", "annoyance"}, 700, 0.45),
    "sad": ({"sadness", "grief", "disappointment"}, 450, 0.6),
}


def build(trainer: Trainer) -> Head:
    written = written_examples("moods")
    public = public_examples(trainer, "sentences", trainer.public("sentences"), "calm", 600, 0.1)
    told = relabelled([each for each in statements() if each.label != "mood"], "calm", 0.4)
    public += public_examples(trainer, "consultations", trainer.public("consultations"), "calm", 1200, 0.25)
    calm = [*told, *sifted(trainer, public, written)]
    examples = [*written, *calm, *(halting(trainer, each) for each in trainer.random.sample(calm, 500))]
    for affect, (emotions, count, weight) in _COMMENTS.items():
        lines = [line for line in trainer.public("comments") if line["emotion"] in emotions]
        examples += public_examples(trainer, "comments", lines, affect, count, weight)
    fitted = trainer.fit(examples, _SETTINGS)
    print_recall(examples, fitted.held_out)
    return fitted.head
