"""One analysis as a zip file, which a machine with no server can check and run again."""
