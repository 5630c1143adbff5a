"""How well does a baseline marker tell who has the event by a given time?"""
