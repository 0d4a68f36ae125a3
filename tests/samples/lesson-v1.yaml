# A lesson as version 1 writes it. Every later release must open it; do not edit it.
apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: one-too-many}
spec:
  nodePools:
    - {name: general, capacity: {cpu: 4, memory: 16Gi}, nodes: 1, max: 5}
  timeline:
    - {at: 1m, scale: deployment/web, replicas: 2}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: One too many
  view: Cluster
  misconception: A little too large costs a little more.
  setting: A 4-core node runs one web pod of 2100m. At 1:00 there are two.
  prediction:
    question: How many nodes are there at 5:00?
    measure: {nodes: general}
    choices:
      - {say: One, is: 1}
      - {say: Two, atLeast: 2}
    answer: Two
  run: 5m
  explanation: Two pods need 4200m, so the second gets a node of its own.
  task: Keep both on one node. Press 3, then e on web.
  by: 5m
  goals:
    - {say: One node, peakNodes: all, atMost: 1}
    - {say: Nothing waits, pending: all, is: 0}
  hints:
    - Share 4000m between two.
  solution:
    - {at: 0s, do: set resources deployment/web --requests=cpu=1900m}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 2100m, memory: 1Gi}}}]
