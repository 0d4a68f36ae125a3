apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: morning}
spec:
  description: >-
    A periodic rule adds nodes at 07:55, before the morning's work. The run starts at 07:50, and the pods that come
    at 08:00 do not wait. A rule only adds nodes; they go as any others do, so one that fires too early is wasted.
  admission: none
  autoscaler: {profile: cce}
  nodePools:
    - name: general
      machine: c7n.xlarge.4
      nodes: 1
      min: 1
      max: 10
      rules: [{schedule: "55 7 * * 1-5", add: 3}]
  start: "2026-01-05T07:50"
  timeline:
    - {at: 10m, scale: deployment/web, replicas: 8}
    - {at: 40m, scale: deployment/web, replicas: 2}
  expect:
    - {at: 5m, first: ScaleOut, is: 5m}
    - {at: 5m, nodes: general, is: 4}
    - {at: 11m, longestWait: deployment/web, is: 0s}
    - {at: 1h10m, nodes: general, is: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 1800m, memory: 2Gi}}}
