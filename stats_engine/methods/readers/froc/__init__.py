"""How well are lesions found and located, when any number of marks is allowed?"""
