apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-5}
spec:
  description: >-
    Too little memory for 4 cores: 1 GiB becomes 4 GiB. A core must have at least 1 GiB. This is example 5 of the
    Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-5, is: 4}
    - {at: 0s, memory: pod/example-5, is: 4Gi}
    - {at: 0s, running: pod/example-5, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-5}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 4, memory: 1Gi, ephemeral-storage: 10Mi}}}
