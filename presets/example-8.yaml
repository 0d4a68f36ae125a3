apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-8}
spec:
  description: >-
    Three containers' storage is scaled back to 10 GiB in proportion. They ask for 17 GiB together. This is example
    8 of the Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, storage: pod/example-8, container: app, is: 3012Mi}
    - {at: 0s, storage: pod/example-8, container: proxy, is: 3614Mi}
    - {at: 0s, storage: pod/example-8, is: 10Gi}
    - {at: 0s, running: pod/example-8, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-8}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 5Gi}}}
    - {name: proxy, image: proxy, resources: {requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 6Gi}}}
    - {name: logs, image: logs, resources: {requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 6Gi}}}
