"""Monitors: how a frozen plan is run on each new version exactly once, and who is told what.

    managing, plans      what people decide: the schedule, the plan, pausing
    ticking              what beat starts: finds the monitors with work to do, and does it
    runs                 a run's steps: opened, checked and submitted, settled
    checking             the feed's checks, made of `profiles`, `feed` and `copies`
    periods, verdicts    which periods are mature; their verdicts and revisions
    episodes             which verdicts deserve an alert
    alerts, notes        what people are told, and what they say

The rows are the truth. Nothing is remembered between steps, so each may be repeated, or run twice
at once, and whatever a crash leaves undone is found again by the next tick.
"""
