import pytest

from pages.teach.learning import verdict
from pages.teach.runs import Outcome

from ..conftest import text_of


@pytest.mark.parametrize(
    ("training", "held_out", "words"),
    [
        (0.99, 0.7, "Overfitting: it does better on its 8 photos"),
        (0.99, 0.95, "about as well"),
        (0.7, 1, "even better"),
        (0.55, 0.45, "Even on its 8 photos it scores only 0.550"),
        (0.3, 0.6, "Even on its 8 photos it scores only 0.300"),
    ],
)
def test_the_verdict_follows_both_scores(training, held_out, words):
    assert words in text_of(verdict(Outcome(8, True, training, held_out)))
