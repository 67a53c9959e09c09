// A kernel node's launch attributes.
#include "graph.h"
#include "stream.h"

#define FIND_KERNEL_NODE(variable, handle)                                      \
  FIND(Node, variable, NODE, handle);                                           \
  REQUIRE(work_class((variable)->work)->node_type == CU_GRAPH_NODE_TYPE_KERNEL, \
          "The node is not a kernel's")

static CUresult lacks(CUkernelNodeAttrID attribute) {
  REQUIRE((unsigned)attribute <= CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
          "Unknown attribute %d", attribute);
  return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator lacks kernel node attribute %d", attribute);
}

static CUresult set_cooperative(Node *node, bool cooperative) {
  if (kernel_work_is_cooperative(node->work) == cooperative) return CUDA_SUCCESS;
  Work *work = NULL;
  TRY(kernel_work(kernel_work_parameters(node->work), NULL, cooperative, &work));
  object_release(node->work);
  node->work = work;
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       CUkernelNodeAttrValue *value_out) {
  ENTER();
  FIND_KERNEL_NODE(node, hNode);
  NOT_NULL(value_out);
  switch (attr) {
    case CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      value_out->accessPolicyWindow = node->hints.window;
      return CUDA_SUCCESS;
    case CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE:
      value_out->cooperative = kernel_work_is_cooperative(node->work);
      return CUDA_SUCCESS;
    case CU_KERNEL_NODE_ATTRIBUTE_PRIORITY:
      value_out->priority = node->hints.priority;
      return CUDA_SUCCESS;
    default:
      return lacks(attr);
  }
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       const CUkernelNodeAttrValue *value) {
  ENTER();
  FIND_KERNEL_NODE(node, hNode);
  NOT_NULL(value);
  switch (attr) {
    case CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      node->hints.window = value->accessPolicyWindow;
      return CUDA_SUCCESS;
    case CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE:
      return set_cooperative(node, value->cooperative != 0);
    case CU_KERNEL_NODE_ATTRIBUTE_PRIORITY:
      node->hints.priority = stream_priority_in_range(value->priority);
      return CUDA_SUCCESS;
    default:
      return lacks(attr);
  }
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode dst, CUgraphNode src) {
  ENTER();
  FIND_KERNEL_NODE(target, dst);
  FIND_KERNEL_NODE(source, src);
  TRY(set_cooperative(target, kernel_work_is_cooperative(source->work)));
  target->hints = source->hints;
  return CUDA_SUCCESS;
}
