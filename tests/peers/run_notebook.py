"""Usage: run_notebook.py NOTEBOOK KERNEL. Runs it in its own folder, and prints each code cell's outputs as JSON."""
import json
import os
import sys

import nbformat
from nbclient import NotebookClient

path, kernel = sys.argv[1:]
notebook = nbformat.read(path, as_version=4)
NotebookClient(notebook, kernel_name=kernel, timeout=120, resources={"metadata": {"path": os.path.dirname(path)}}).execute()
nbformat.validate(notebook)
json.dump([cell.outputs for cell in notebook.cells if cell.cell_type == "code"], sys.stdout)
