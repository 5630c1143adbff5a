"""`rocservice inventory`: what an export holds."""

import json

from rocservice.cli import inputs, terminal


def inventory(
    files: inputs.Files, recipe: inputs.RecipeFile = None, as_json: inputs.AsJSON = False
) -> None:
    """List the tables, codes and units in files, and a recipe to start from."""
    reading = inputs.json_object(recipe, "--recipe")
    from analyses.importing import take_inventory
    from rocservice.cli import reports

    with inputs.refusing_bad_input():
        with terminal.progress_bar("Reading") as on_progress:
            found = take_inventory(inputs.uploads(files), reading, on_progress=on_progress)
        if as_json:
            print(json.dumps(found.model_dump(mode="json")))
        else:
            for table in reports.inventory_tables(found):
                terminal.show_table(table)
            print(f"\nA recipe to start from:\n{json.dumps(found.recipe, indent=2)}")
