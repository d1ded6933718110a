import pandas as pd

import sqltree


def test_wide_characters_keep_the_columns_in_line():
    rows = pd.DataFrame({"x": [1, 2], "y": ["东京", "b"]})
    printed = sqltree.train(rows, "y", preset="sklearn").evaluate(rows).details()
    assert printed.split("\n\n")[1].split("\n")[1:] == [
        "actual  total  as b  as 东京  precision  recall",
        "b           1     1        0     1.0000  1.0000",
        "东京        1     0        1     1.0000  1.0000",
    ]
