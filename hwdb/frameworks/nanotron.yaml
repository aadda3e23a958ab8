format: 1
title: Nanotron
standing: assumed
source: https://github.com/huggingface/nanotron
schedules: [1f1b]
