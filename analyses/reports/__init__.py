"""Results as files for a manuscript. There is no Django here, so the command line uses it too."""
