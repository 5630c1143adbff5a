"""For each family of methods, a module with its `RACES` and a script with its R tasks."""
