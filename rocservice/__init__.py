import gc

# Every process starts by making a million objects that stay. At Python's own threshold, looking
# for cycles among them takes a fifth of that time.
gc.set_threshold(10_000)
