"""Writes a model that says " one two" after "=", and nothing anywhere else."""

import sys

from support.tiny import GREETER_WORDS, codellama, sentencepiece, write_model

write_model(sys.argv[1], codellama(sentencepiece(*GREETER_WORDS)), [["▁=", "▁one", "▁two"]])
