apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: spike-placeholders}
spec:
  description: >-
    Placeholder pods keep room ready, so the spike waits only seconds. They have priority -10: low enough to be
    preempted, and just high enough to get new nodes of their own. The price is two more nodes all the time.
  admission: none
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.xlarge.4, nodes: 4, min: 1, max: 10}
  timeline:
    - {at: 2m, scale: deployment/web, replicas: 8}
    - {at: 15m, scale: deployment/web, replicas: 4}
  expect:
    - {at: 2m, events: Preempted, is: 4}
    - {at: 5m, longestWait: deployment/web, atMost: 5s}
    - {at: 5m, nodes: general, is: 6}
    - {at: 45m, nodes: general, is: 4}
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
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: placeholder}
value: -10
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: placeholder}
spec:
  replicas: 4
  selector: {matchLabels: {app: placeholder}}
  template:
    metadata: {labels: {app: placeholder}}
    spec:
      priorityClassName: placeholder
      containers:
        - {name: placeholder, image: placeholder, resources: {requests: {cpu: 1800m, memory: 2Gi}}}
