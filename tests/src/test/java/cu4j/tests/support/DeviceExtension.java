package cu4j.tests.support;

import static org.junit.jupiter.api.extension.ConditionEvaluationResult.disabled;
import static org.junit.jupiter.api.extension.ConditionEvaluationResult.enabled;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What {@link OnDevice} does. */
final class DeviceExtension implements ExecutionCondition {
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
    return findAnnotation(test.getElement(), NotOnSimulator.class)
        .filter(mark -> "simulator".equals(System.getProperty("cu4j.driver")))
        .map(mark -> disabled("the simulator leaves out " + mark.value().description))
        .orElse(enabled("there is a device"));
  }
}
