format: 1
extends: dgx-h100
per_nod: 4
