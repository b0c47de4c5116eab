# warning: pools.train.shapes: `accelerator: v6e-16x16, slices: 2, slicing: sub`
# warning: pools.train.shapes: no team is promised the 256 chips of 16x16
# warning: pools.train.shapes: waiting for good in the queues a, b, c. Letting an older job evict
# warning: pools.train.shapes: a job for the 8x8 of other could go to this pool
config:
  gcp:project: acme-ml
  podyard:cluster: {name: lab, location: us-east5-b}
  podyard:pools:
    train: {accelerator: v6e, chips: 512, shapes: [16x16, 2x4], reservation: tpu-a}
    other: {accelerator: v6e-64, slices: 3}
  podyard:teams: {a: {}, b: {}, c: {}}
