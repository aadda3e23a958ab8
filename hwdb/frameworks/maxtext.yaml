format: 1
title: MaxText, on JAX
standing: published
source: https://github.com/AI-Hypercomputer/maxtext/tree/e591f30cb
schedules: [1f1b]
