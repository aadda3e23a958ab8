# Measures 4 nodes of 8 GPUs, through Kubeflow's MPI Operator:
#   kubectl apply -f calibrate-mpijob.yaml && kubectl logs -f job/calibrate-launcher
# First set the image (see Containerfile), the number of workers, the claim and the RDMA resource.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: calibrate
spec:
  slotsPerWorker: 8 # a rank for each GPU; mpirun fills every slot
  launcherCreationPolicy: WaitForWorkersReady
  runPolicy:
    cleanPodPolicy: Running
    backoffLimit: 0
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      restartPolicy: Never
      template:
        spec:
          containers:
            - name: launcher
              image: &image example.com/training-with-calibrate
              # SSH gives a rank none of its pod's environment, so pass on each NCCL_* variable that
              # your training jobs set, as with `-x NCCL_IB_HCA=mlx5`.
              command:
                - sh
                - -c
                - >-
                  exec "$(command -v mpirun)" --allow-run-as-root --bind-to none
                  -x PATH -x LD_LIBRARY_PATH
                  calibrate run --output "/results/calibration-$(date +%Y%m%d-%H%M)"
    Worker:
      replicas: 4
      template:
        spec:
          containers:
            - name: worker
              image: *image
              # `calibrate` takes each pod for a node, so a pod must have all of its node's GPUs.
              resources:
                limits:
                  nvidia.com/gpu: 8
                  rdma/ib: 1 # as your RDMA device plugin names it
              securityContext:
                capabilities:
                  add: [IPC_LOCK] # RDMA locks memory
              volumeMounts:
                - {name: results, mountPath: /results}
                - {name: shared-memory, mountPath: /dev/shm}
          volumes:
            # Only rank 0 writes, but every worker mounts it, so it must be ReadWriteMany.
            - name: results
              persistentVolumeClaim: {claimName: calibration}
            # A container's own 64 MiB is too little for NCCL.
            - name: shared-memory
              emptyDir: {medium: Memory}
