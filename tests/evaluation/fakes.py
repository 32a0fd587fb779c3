from types import SimpleNamespace

from deadpan.data.labels import LabelSet
from deadpan.model.prediction import Prediction

SARCASM = LabelSet(("literal", "sarcastic"), has_positive=True)
MOOD = LabelSet(("sad", "calm", "glad"), has_positive=False)


class FakeDetector:
    """Reads its answer from the text: "0.9" is the score, and "0.9 glad" adds the auxiliary task's label."""

    manifest = SimpleNamespace(reads_context=False)

    def __init__(self, labels=SARCASM):
        self.labels = labels

    def label_set(self, task=None):
        return {None: self.labels, "mood": MOOD}[task]

    def predict(self, texts, contexts, *, tasks=()):
        return [self._answer(text, tasks) for text in texts]

    def _answer(self, text, tasks):
        if text == "?":
            return Prediction(error="the text is empty after cleaning")
        score, mood = float(text.split()[0]), text.split()[-1]
        moods = {name: 0.8 if name == mood else 0.1 for name in MOOD.names}
        return Prediction(
            label=self.labels.names[score >= 0.4],
            score=score,
            probabilities=dict(zip(self.labels.names, (1 - score, score), strict=True)),
            warning="not the model's language" if text.endswith("bonjour") else None,
            auxiliary={task: Prediction(label=mood, score=0.8, probabilities=moods) for task in tasks},
        )
