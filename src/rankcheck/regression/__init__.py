"""Did a change make search worse, and why?"""
