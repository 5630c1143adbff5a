"""Where should the line be drawn, and how well will it do on new patients?"""
