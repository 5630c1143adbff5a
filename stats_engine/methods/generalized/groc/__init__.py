"""How well does a marker discriminate when both low and high values suggest the condition?"""
