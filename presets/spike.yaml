apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: spike}
spec:
  description: >-
    A traffic spike waits two minutes for its new nodes. Compare it with spike-placeholders.
  admission: none
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.xlarge.4, nodes: 2, min: 1, max: 10}
  timeline:
    - {at: 2m, scale: deployment/web, replicas: 8}
    - {at: 15m, scale: deployment/web, replicas: 4}
  expect:
    - {at: 3m, pending: deployment/web, is: 4}
    - {at: 5m, longestWait: deployment/web, is: 2m}
    - {at: 5m, nodes: general, is: 4}
    - {at: 45m, nodes: general, is: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 1800m, memory: 2Gi}}}
