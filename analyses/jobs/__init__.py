"""How an accepted job reaches a final status exactly once, whatever crashes on the way.

A job is an analysis or an import. A message carries the id of one of its units, and may be lost
or repeated. A worker claims the unit, renews a lease while it computes, and writes only while its
attempt is the current one: the fence. The reconciler requeues units whose lease ran out, and
resends messages that never arrived. So a computation may run twice, but its outcome is recorded
once.

`kinds` and `work` hold all that differs between an analysis and an import.
"""
