apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: totals}
spec:
  description: >-
    Total Cores stops a scale-out, and an unavailable node still counts. The cap is 16 cores. general-2 is down but
    counts, as it is in a custom pool; the dead node of the default pool does not. Once general-2 is removed, there
    is room for one more.
  admission: none
  autoscaler:
    profile: cce
    settings: {cores-total: "16"}
  nodePools:
    - {name: general, machine: c7n.xlarge.4, nodes: 2, min: 1, max: 10}
  timeline:
    - {at: 30s, fault: node-down, node: general-2}
    - {at: 1m, scale: deployment/web, replicas: 8}
  expect:
    - {at: 1m, nodes: general, is: 4}
    - {at: 10m, pending: deployment/web, is: 2}
    - {at: 20m40s, node: general-2, is: gone}
    - {at: 25m, nodes: general, is: 4}
    - {at: 25m, pending: all, is: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 1800m, memory: 2Gi}}}
---
apiVersion: v1
kind: Node
metadata: {name: dead}
spec:
  taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]
status:
  capacity: {cpu: 4, memory: 16Gi, pods: 60}
  allocatable: {cpu: 3920m, memory: 14Gi, pods: 60}
  conditions: [{type: Ready, status: Unknown}]
