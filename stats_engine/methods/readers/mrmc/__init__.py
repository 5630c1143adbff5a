"""Does one modality beat another, for new readers and new cases?"""
