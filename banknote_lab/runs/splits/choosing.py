"""Choosing the split."""

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.parts import Split, class_counts
from banknote_lab.runs.splits.shuffling import shuffled_split
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn.splitting import Splitter


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    train, test = shuffled_split(dataset.codes, settings)
    for name, count in zip(dataset.classes, class_counts(dataset, train), strict=True):
        if count < 2:
            raise InputError(
                f"This split leaves {count} training rows of {name}. "
                "Stratify it, or lower the test share."
            )
    sentence = f"Tested on {len(test):,} rows picked at random."
    splitter = Splitter(dataset.codes[train])
    return Split(train, test, "random", None, sentence, None, splitter, {"split": "random"})
