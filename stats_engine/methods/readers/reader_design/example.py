"""The family's made-up study, as it might first come back from its readers."""

import pandas as pd

from stats_engine.methods.readers import readings_table


def returned_table() -> pd.DataFrame:
    """Costa turned the scale round, Eze stopped early, Baker read case 7 twice, and one row of
    case 12 has the wrong truth."""
    table = readings_table()
    reader, case, is_aided = table["reader"], table["case"], table["modality"] == "aided"
    table.loc[(reader == "Costa") & is_aided, "rating"] = 8 - table["rating"]
    table.loc[(reader == "Adler") & is_aided & (case == 12), "outcome"] = "well"
    again = table[(reader == "Baker") & is_aided & (case == 7)]
    finished = table[(reader != "Eze") | is_aided | (case <= 54)]
    return pd.concat([finished, again], ignore_index=True)
