"""Edits that are chosen by what they save the build.

`cuts` lists every include that could go, `build` is the model that prices them, and `ranking` puts
them in order. `plan` takes them through the planner's proof, and `advice` tells what is left over.
"""
