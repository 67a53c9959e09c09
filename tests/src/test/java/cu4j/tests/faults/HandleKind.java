package cu4j.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM;
import static jcuda.driver.CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM;
import static jcuda.driver.CUjitInputType.CU_JIT_INPUT_PTX;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
import static jcuda.driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SURFACE_LDST;
import static jcuda.driver.JCudaDriver.cuArray3DCreate;
import static jcuda.driver.JCudaDriver.cuArray3DGetDescriptor;
import static jcuda.driver.JCudaDriver.cuDevResourceGenerateDesc;
import static jcuda.driver.JCudaDriver.cuDeviceGetDevResource;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphGetNodes;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetType;
import static jcuda.driver.JCudaDriver.cuGreenCtxCreate;
import static jcuda.driver.JCudaDriver.cuGreenCtxGetDevResource;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernel;
import static jcuda.driver.JCudaDriver.cuLibraryLoadData;
import static jcuda.driver.JCudaDriver.cuLinkAddData;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuMemAddressFree;
import static jcuda.driver.JCudaDriver.cuMemAddressReserve;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemCreate;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationPropertiesFromHandle;
import static jcuda.driver.JCudaDriver.cuMemHostGetFlags;
import static jcuda.driver.JCudaDriver.cuMemMap;
import static jcuda.driver.JCudaDriver.cuMemPoolCreate;
import static jcuda.driver.JCudaDriver.cuMemPoolTrimTo;
import static jcuda.driver.JCudaDriver.cuMemUnmap;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuSurfObjectCreate;
import static jcuda.driver.JCudaDriver.cuSurfObjectGetResourceDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;
import static jcuda.driver.JCudaDriver.cuTexObjectGetTextureDesc;
import static jcuda.driver.JCudaDriver.cuUserObjectCreate;
import static jcuda.driver.JCudaDriver.cuUserObjectRelease;
import static jcuda.driver.JCudaDriver.cuUserObjectRetain;

import cu4j.tests.support.TestDevice;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUarray;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUdevResourceDesc;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUgreenCtx;
import jcuda.driver.CUkernel;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmemGenericAllocationHandle;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUsurfObject;
import jcuda.driver.CUtexObject;
import jcuda.driver.CUuserObject;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;

/** One way to make a handle, with a harmless use of it and the call that destroys it. */
public record HandleKind<T extends NativePointerObject & AutoCloseable>(
    String creator,
    Supplier<T> empty,
    Consumer<T> create,
    Consumer<T> use,
    String destroyer,
    Consumer<T> destroy) {
  private static final long PAGE = 2 << 20;

  public T make() {
    T handle = empty.get();
    create.accept(handle);
    return handle;
  }

  @Override
  public String toString() {
    return creator;
  }

  public static List<HandleKind<?>> all() {
    return Stream.of(ofContext(), ofContextOnGpus(), ofProcess()).flatMap(List::stream).toList();
  }

  /** Those that die with their context. */
  static List<HandleKind<?>> ofContext() {
    return List.of(
        memory("cuMemAlloc", p -> cuMemAlloc(p, 16)),
        memory("cuMemAllocPitch", p -> cuMemAllocPitch(p, new long[1], 16, 2, 4)),
        memory("cuMemAllocManaged", p -> cuMemAllocManaged(p, 16, CU_MEM_ATTACH_GLOBAL)),
        new HandleKind<>(
            "cuMemAllocHost",
            CUdeviceptr::new,
            p -> cuMemAllocHost(p, 16),
            p -> cuMemHostGetFlags(new int[1], p),
            "cuMemFreeHost",
            JCudaDriver::cuMemFreeHost),
        new HandleKind<>(
            "cuStreamCreate",
            CUstream::new,
            s -> cuStreamCreate(s, 0),
            JCudaDriver::cuStreamSynchronize,
            "cuStreamDestroy",
            JCudaDriver::cuStreamDestroy),
        new HandleKind<>(
            "cuEventCreate",
            CUevent::new,
            e -> cuEventCreate(e, 0),
            JCudaDriver::cuEventSynchronize,
            "cuEventDestroy",
            JCudaDriver::cuEventDestroy),
        new HandleKind<>(
            "cuModuleLoadData",
            CUmodule::new,
            m -> cuModuleLoadData(m, Kernels.ptx()),
            m -> Kernels.named(m, "store"),
            "cuModuleUnload",
            JCudaDriver::cuModuleUnload),
        new HandleKind<>(
            "cuArray3DCreate",
            CUarray::new,
            a -> cuArray3DCreate(a, square()),
            a -> cuArray3DGetDescriptor(square(), a),
            "cuArrayDestroy",
            JCudaDriver::cuArrayDestroy),
        new HandleKind<>(
            "cuGraphInstantiate",
            CUgraphExec::new,
            HandleKind::instantiate,
            g -> cuGraphLaunch(g, null),
            "cuGraphExecDestroy",
            JCudaDriver::cuGraphExecDestroy));
  }

  /** The same, where the simulator lacks the functions. */
  static List<HandleKind<?>> ofContextOnGpus() {
    return List.of(
        new HandleKind<>(
            "cuMipmappedArrayCreate",
            CUmipmappedArray::new,
            m -> cuMipmappedArrayCreate(m, square(), 2),
            m -> cuMipmappedArrayGetLevel(new CUarray(), m, 1),
            "cuMipmappedArrayDestroy",
            JCudaDriver::cuMipmappedArrayDestroy),
        new HandleKind<>(
            "cuLinkCreate",
            CUlinkState::new,
            l -> cuLinkCreate(new JITOptions(), l),
            HandleKind::addPtx,
            "cuLinkDestroy",
            JCudaDriver::cuLinkDestroy),
        new HandleKind<>(
            "cuTexObjectCreate",
            CUtexObject::new,
            t -> cuTexObjectCreate(t, resource(), new CUDA_TEXTURE_DESC(), null),
            t -> cuTexObjectGetTextureDesc(new CUDA_TEXTURE_DESC(), t),
            "cuTexObjectDestroy",
            JCudaDriver::cuTexObjectDestroy),
        new HandleKind<>(
            "cuSurfObjectCreate",
            CUsurfObject::new,
            s -> cuSurfObjectCreate(s, resource()),
            s -> cuSurfObjectGetResourceDesc(new CUDA_RESOURCE_DESC(), s),
            "cuSurfObjectDestroy",
            JCudaDriver::cuSurfObjectDestroy));
  }

  private static List<HandleKind<?>> ofProcess() {
    return List.of(
        memory("cuMemAllocAsync", p -> cuMemAllocAsync(p, 16, null)),
        new HandleKind<>(
            "cuGraphCreate",
            CUgraph::new,
            g -> cuGraphCreate(g, 0),
            g -> cuGraphGetNodes(g, null, new long[1]),
            "cuGraphDestroy",
            JCudaDriver::cuGraphDestroy),
        new HandleKind<>(
            "cuGraphAddEmptyNode",
            CUgraphNode::new,
            n -> cuGraphAddEmptyNode(n, newGraph(), null, 0),
            n -> cuGraphNodeGetType(n, new int[1]),
            "cuGraphDestroyNode",
            JCudaDriver::cuGraphDestroyNode),
        new HandleKind<>(
            "cuMemPoolCreate",
            CUmemoryPool::new,
            HandleKind::createPool,
            p -> cuMemPoolTrimTo(p, 0),
            "cuMemPoolDestroy",
            JCudaDriver::cuMemPoolDestroy),
        new HandleKind<>(
            "cuUserObjectCreate",
            CUuserObject::new,
            o -> cuUserObjectCreate(o, null, unused -> {}, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
            HandleKind::retainAndRelease,
            "cuUserObjectRelease",
            o -> cuUserObjectRelease(o, 1)),
        new HandleKind<>(
            "cuLibraryLoadData",
            CUlibrary::new,
            HandleKind::loadLibrary,
            l -> cuLibraryGetKernel(new CUkernel(), l, "store"),
            "cuLibraryUnload",
            JCudaDriver::cuLibraryUnload),
        new HandleKind<>(
            "cuMemCreate",
            CUmemGenericAllocationHandle::new,
            h -> cuMemCreate(h, PAGE, physical(), 0),
            h -> cuMemGetAllocationPropertiesFromHandle(physical(), h),
            "cuMemRelease",
            JCudaDriver::cuMemRelease),
        new HandleKind<>(
            "cuMemAddressReserve",
            CUdeviceptr::new,
            p -> cuMemAddressReserve(p, PAGE, 0, null, 0),
            HandleKind::mapAndUnmap,
            "cuMemAddressFree",
            p -> cuMemAddressFree(p, PAGE)),
        new HandleKind<>(
            "cuGreenCtxCreate",
            CUgreenCtx::new,
            HandleKind::createGreenContext,
            g -> cuGreenCtxGetDevResource(g, new CUdevResource(), CU_DEV_RESOURCE_TYPE_SM),
            "cuGreenCtxDestroy",
            JCudaDriver::cuGreenCtxDestroy));
  }

  private static HandleKind<CUdeviceptr> memory(String creator, Consumer<CUdeviceptr> allocate) {
    return new HandleKind<>(
        creator,
        CUdeviceptr::new,
        allocate,
        p -> Kernels.download(p, 1),
        "cuMemFree",
        JCudaDriver::cuMemFree);
  }

  static CUgraph newGraph() {
    CUgraph graph = new CUgraph();
    cuGraphCreate(graph, 0);
    return graph;
  }

  static void loadLibrary(CUlibrary library) {
    cuLibraryLoadData(library, Pointer.to(Kernels.ptx().getBytes(UTF_8)), null);
  }

  static CUDA_ARRAY3D_DESCRIPTOR square() {
    var shape = new CUDA_ARRAY3D_DESCRIPTOR();
    shape.Width = 16;
    shape.Height = 16;
    shape.Format = CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    return shape;
  }

  private static CUDA_RESOURCE_DESC resource() {
    CUDA_ARRAY3D_DESCRIPTOR shape = square();
    shape.Flags = TestDevice.isSimulator() ? 0 : CUDA_ARRAY3D_SURFACE_LDST;
    var resource = new CUDA_RESOURCE_DESC();
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    cuArray3DCreate(resource.array_hArray, shape);
    return resource;
  }

  private static void instantiate(CUgraphExec executable) {
    try (CUgraph graph = newGraph()) {
      cuGraphAddEmptyNode(new CUgraphNode(), graph, null, 0);
      cuGraphInstantiate(executable, graph, 0);
    }
  }

  private static void addPtx(CUlinkState link) {
    byte[] ptx = ".version 7.0\n.target sm_75\n.address_size 64\n".getBytes(UTF_8);
    cuLinkAddData(link, CU_JIT_INPUT_PTX, Pointer.to(ptx), ptx.length, "empty", null);
  }

  private static void retainAndRelease(CUuserObject object) {
    cuUserObjectRetain(object, 1);
    cuUserObjectRelease(object, 1);
  }

  private static void createPool(CUmemoryPool pool) {
    var properties = new CUmemPoolProps();
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    cuMemPoolCreate(pool, properties);
  }

  private static CUmemAllocationProp physical() {
    var properties = new CUmemAllocationProp();
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    return properties;
  }

  private static void mapAndUnmap(CUdeviceptr reservation) {
    try (var page = new CUmemGenericAllocationHandle()) {
      cuMemCreate(page, PAGE, physical(), 0);
      cuMemMap(reservation, PAGE, 0, page, 0);
      cuMemUnmap(reservation, PAGE);
    }
  }

  private static void createGreenContext(CUgreenCtx context) {
    CUdevResource[] all = {new CUdevResource()};
    var description = new CUdevResourceDesc();
    cuDeviceGetDevResource(TestDevice.device(), all[0], CU_DEV_RESOURCE_TYPE_SM);
    cuDevResourceGenerateDesc(description, all, 1);
    cuGreenCtxCreate(context, description, TestDevice.device(), CU_GREEN_CTX_DEFAULT_STREAM);
  }
}
