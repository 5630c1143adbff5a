"""How an event reaches a webhook or a mailbox, whatever crashes on the way.

`analyses.outbox` writes a delivery in the transaction of its event. A worker claims the receiver's
lane for a lease, sends what is due one at a time, and records each outcome behind a fence. So a
receiver that hangs ties up one thread at most. A message is repeated only if its answer is lost, or
its worker dies before recording that, and the repeat carries the same id.

`webhooks` and `mail` hold all that differs between the two ways to send.
"""
