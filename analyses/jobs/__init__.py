"""How an accepted job reaches a final status exactly once, whatever crashes on the way.

A job is an analysis or an import, and its units wait in the database. A message only wakes a
worker, and may be lost or repeated. The worker claims the unit whose turn it is, renews a lease
while it computes, and writes only while its attempt is the current one: the fence. The reconciler
requeues units whose lease ran out, and wakes workers while any unit waits. So a computation may
run twice, but its outcome is recorded once.

`kinds` and `work` hold all that differs between an analysis and an import.
"""
