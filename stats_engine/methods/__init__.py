"""One package for each method, in a folder for each family. The registry finds them here."""
