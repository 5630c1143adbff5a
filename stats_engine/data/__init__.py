"""From a frame and a spec to clean arrays that point the right way."""
