# A learner's results as version 1 writes them. Every later release must open them; do not edit them.
apiVersion: autopilot-sandbox/v1
kind: Results
spec:
  learner: 4be1a0
  current: 02-steps-and-ratios
  lessons:
    - {name: 01-blank-is-not-free, step: done, predicted: Half a core and 2Gi, hints: 2, sawSolution: true}
    - {name: 02-steps-and-ratios, step: task, predicted: 750m, right: true}
