apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-4}
spec:
  description: >-
    Too little CPU for 4 GiB of memory: 250m becomes 750m. A core may have 6.5 GiB at most, and the result is
    rounded up to the next 250m. This is example 4 of the Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-4, is: 750m}
    - {at: 0s, memory: pod/example-4, is: 4Gi}
    - {at: 0s, running: pod/example-4, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-4}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 250m, memory: 4Gi, ephemeral-storage: 10Mi}}}
