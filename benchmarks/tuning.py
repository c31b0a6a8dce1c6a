"""`tune` beside our defaults and gradient boosting's: `python -m benchmarks.tuning [FOLDER]`.

Each fold is judged after a search that saw only the other folds. The search is timed too.
"""

import argparse
from functools import partial

from banknote_lab import tune
from benchmarks.defaults import add_table_options, compare, ours, peers
from benchmarks.timing import describe_machine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser)
    options = parser.parse_args()
    print(describe_machine())
    compare("Tuned", partial(ours, choose=tune), {"our defaults": ours, **peers()}, options)


if __name__ == "__main__":
    main()
