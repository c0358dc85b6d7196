"""What one would write without pscpred: Biopython to read, and peptides.py in its fastest mode."""

import sys

from Bio.SeqIO.FastaIO import SimpleFastaParser
from peptides import Peptide

with open(sys.argv[1]) as file:  # noqa: PTH123
    for title, sequence in SimpleFastaParser(file):
        name = Peptide(sequence.upper()).structural_class("ChouZhang", "cityblock")
        sys.stdout.write(f"{title.split()[0]}\t{name}\n")
