package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.driver.ArgumentBlock;
import cu4j.internal.kernel.StructLayout;
import cu4j.internal.kernel.StructLayout.Member;
import cu4j.internal.kernel.ValueType;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;

/** How values of one Java type become a kernel's argument, or a field of one. */
final class ArgumentType {
  private enum Form {
    BOOLEAN,
    CHAR,
    INTEGER,
    FLOAT,
    DOUBLE,
    HALF,
    BFLOAT,
    BUFFER,
    POINTER,
    STRUCT
  }

  private record Field(Method accessor, int offset, ArgumentType type) {}

  private static final ArgumentType BOOLEAN = new ArgumentType(Form.BOOLEAN, ValueType.BOOLEAN);
  private static final ArgumentType CHAR = new ArgumentType(Form.CHAR, ValueType.CHAR);
  private static final ArgumentType BYTE = new ArgumentType(Form.INTEGER, ValueType.BYTE);
  private static final ArgumentType SHORT = new ArgumentType(Form.INTEGER, ValueType.SHORT);
  private static final ArgumentType INT = new ArgumentType(Form.INTEGER, ValueType.INT);
  private static final ArgumentType LONG = new ArgumentType(Form.INTEGER, ValueType.LONG);

  private static final Map<Class<?>, ArgumentType> BY_BOX =
      Map.of(
          Boolean.class, BOOLEAN,
          Character.class, CHAR,
          Byte.class, BYTE,
          Short.class, SHORT,
          Integer.class, INT,
          Long.class, LONG,
          Float.class, new ArgumentType(Form.FLOAT, ValueType.FLOAT),
          Half.class, new ArgumentType(Form.HALF, ValueType.HALF),
          Bfloat.class, new ArgumentType(Form.BFLOAT, ValueType.BFLOAT),
          Double.class, new ArgumentType(Form.DOUBLE, ValueType.DOUBLE));

  /** Bytes are missing, as they may stand for anything. */
  private static final Map<Class<?>, ValueType> ELEMENTS =
      Map.of(
          DeviceShorts.class,
          ValueType.SHORT,
          DeviceHalves.class,
          ValueType.HALF,
          DeviceBfloats.class,
          ValueType.BFLOAT,
          DeviceInts.class,
          ValueType.INT,
          DeviceLongs.class,
          ValueType.LONG,
          DeviceFloats.class,
          ValueType.FLOAT,
          DeviceDoubles.class,
          ValueType.DOUBLE);

  private static final ClassValue<ArgumentType> RECORDS =
      new ClassValue<>() {
        @Override
        protected ArgumentType computeValue(Class<?> type) {
          return struct(type, new HashSet<>());
        }
      };

  private final Form form;
  private final ValueType description;
  private final int alignment;
  private final List<Field> fields;

  private ArgumentType(Form form, ValueType description) {
    this(form, description, description.size(), List.of());
  }

  private ArgumentType(Form form, ValueType description, int alignment, List<Field> fields) {
    this.form = form;
    this.description = description;
    this.alignment = alignment;
    this.fields = fields;
  }

  static ArgumentType of(Class<?> type) {
    ArgumentType number = BY_BOX.get(type.isPrimitive() ? box(type) : type);
    if (number != null) {
      return number;
    }
    if (DeviceBuffer.class.isAssignableFrom(type)) {
      return new ArgumentType(
          Form.BUFFER, ValueType.pointer(type.getSimpleName(), ELEMENTS.get(type)));
    }
    if (Pointer.class.isAssignableFrom(type)) {
      return new ArgumentType(Form.POINTER, ValueType.pointer(type.getSimpleName(), null));
    }
    if (type.isRecord()) {
      return RECORDS.get(type);
    }
    throw new IllegalArgumentException(
        "A kernel cannot take a "
            + type.getSimpleName()
            + (type.isArray()
                ? ". Upload it first. For an array inside a struct, give each element a field."
                : ". It takes primitive values, device buffers, and records of those."));
  }

  /** Types a varargs value, where nobody chose an integer's width on purpose. */
  static ArgumentType ofValue(Object value, @Nullable ValueType parameter) {
    ArgumentType type = of(value.getClass());
    if (type.form != Form.INTEGER
        || parameter == null
        || !parameter.holds(((Number) value).longValue())) {
      return type;
    }
    return switch (parameter.size()) {
      case Byte.BYTES -> BYTE;
      case Short.BYTES -> SHORT;
      case Integer.BYTES -> INT;
      default -> LONG;
    };
  }

  static List<ValueType> describe(ArgumentType[] types) {
    List<ValueType> descriptions = new ArrayList<>(types.length);
    for (ArgumentType type : types) {
      descriptions.add(type.description);
    }
    return descriptions;
  }

  ValueType description() {
    return description;
  }

  boolean isRecord() {
    return form == Form.STRUCT;
  }

  /** Tells where the values go. One that is no record is a struct of itself. */
  StructLayout layout() {
    List<Member> members = new ArrayList<>();
    addMembers("", 0, members);
    return new StructLayout(description.size(), members);
  }

  private void addMembers(String path, int offset, List<Member> members) {
    if (!isRecord()) {
      members.add(new Member(path, offset, description));
    }
    for (Field field : fields) {
      String inner = (path.isEmpty() ? "" : path + ".") + field.accessor().getName();
      field.type().addMembers(inner, offset + field.offset(), members);
    }
  }

  /** Moves each of a record's values to the place of the struct's member that it pairs with. */
  ArgumentType placedAs(StructLayout struct) {
    ValueType whole = new ValueType(description.name(), struct.size(), description.kind(), null);
    return placedAt(struct.members().iterator(), whole);
  }

  private ArgumentType placedAt(Iterator<Member> places, ValueType whole) {
    List<Field> placed = new ArrayList<>();
    for (Field field : fields) {
      ArgumentType type = field.type();
      placed.add(
          type.isRecord()
              ? new Field(field.accessor(), 0, type.placedAt(places, whole))
              : new Field(field.accessor(), places.next().offset(), type));
    }
    return new ArgumentType(form, whole, alignment, List.copyOf(placed));
  }

  private static Class<?> box(Class<?> primitive) {
    return MethodType.methodType(primitive).wrap().returnType();
  }

  /** Lays a record out as C does: each field at its own alignment, the whole at the largest. */
  private static ArgumentType struct(Class<?> type, Set<Class<?>> enclosing) {
    if (!enclosing.add(type)) {
      throw new IllegalArgumentException(type.getSimpleName() + " holds itself, as no struct can");
    }
    List<Field> fields = new ArrayList<>();
    int size = 0;
    int alignment = 1;
    for (RecordComponent component : type.getRecordComponents()) {
      Class<?> member = component.getType();
      boolean nested = member.isRecord() && !BY_BOX.containsKey(member);
      ArgumentType field = nested ? struct(member, enclosing) : of(member);
      Method accessor = component.getAccessor();
      if (!accessor.trySetAccessible()) {
        throw new IllegalArgumentException(
            "Cannot read " + type.getName() + ". Open its package to the module jcuda.");
      }
      int offset = roundUp(size, field.alignment);
      fields.add(new Field(accessor, offset, field));
      size = offset + field.description.size();
      alignment = Math.max(alignment, field.alignment);
    }
    enclosing.remove(type);
    // An empty struct takes one byte in C++.
    int padded = roundUp(Math.max(size, 1), alignment);
    ValueType description =
        new ValueType(type.getSimpleName(), padded, ValueType.Kind.STRUCT, null);
    return new ArgumentType(Form.STRUCT, description, alignment, List.copyOf(fields));
  }

  private static int roundUp(int value, int step) {
    return (value + step - 1) / step * step;
  }

  void put(Operation operation, ArgumentBlock block, int index, int offset, Object value) {
    if (form == Form.BUFFER) {
      ((DeviceBuffer<?>) value).put(operation, block, index, offset);
    } else if (form == Form.STRUCT) {
      putFields(operation, block, index, offset, value);
    } else {
      putValue(block, index, offset, value);
    }
  }

  /** Puts an argument that needs no operation, as most do, if the caller holds its buffers. */
  boolean tryPut(Timeline timeline, ArgumentBlock block, int index, Object value) {
    if (form == Form.BUFFER) {
      DeviceBuffer<?> buffer = (DeviceBuffer<?>) value;
      if (!buffer.allocation.uses.areFollowedOn(timeline)) {
        return false;
      }
      buffer.putAddress(block, index, 0);
    } else if (form == Form.STRUCT) {
      return false;
    } else {
      putValue(block, index, 0, value);
    }
    return true;
  }

  private void putValue(ArgumentBlock block, int index, int offset, Object value) {
    if (form == Form.INTEGER) {
      putInteger(block, index, offset, ((Number) value).longValue());
    } else {
      putOther(block, index, offset, value);
    }
  }

  private void putFields(
      Operation operation, ArgumentBlock block, int index, int offset, Object struct) {
    for (Field field : fields) {
      field.type().put(operation, block, index, offset + field.offset(), read(field, struct));
    }
  }

  private void putOther(ArgumentBlock block, int index, int offset, Object value) {
    switch (form) {
      case BOOLEAN -> block.putByte(index, offset, (byte) ((Boolean) value ? 1 : 0));
      case CHAR -> block.putShort(index, offset, (short) ((Character) value).charValue());
      case FLOAT -> block.putFloat(index, offset, (Float) value);
      case DOUBLE -> block.putDouble(index, offset, (Double) value);
      case HALF -> block.putShort(index, offset, ((Half) value).bits());
      case BFLOAT -> block.putShort(index, offset, ((Bfloat) value).bits());
      default -> block.putPointer(index, offset, (Pointer) value);
    }
  }

  private void putInteger(ArgumentBlock block, int index, int offset, long value) {
    switch (description.size()) {
      case Byte.BYTES -> block.putByte(index, offset, (byte) value);
      case Short.BYTES -> block.putShort(index, offset, (short) value);
      case Integer.BYTES -> block.putInt(index, offset, (int) value);
      default -> block.putLong(index, offset, value);
    }
  }

  private static Object read(Field field, Object struct) {
    Method accessor = field.accessor();
    try {
      return requireNonNull(accessor.invoke(struct), () -> name(accessor) + " is null");
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot read " + name(accessor), e);
    }
  }

  private static String name(Method accessor) {
    return accessor.getDeclaringClass().getSimpleName() + "." + accessor.getName();
  }
}
