package cu4j.tests.transfer;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;

/** The array types that a Pointer can wrap, seen as bytes without the binding's help. */
enum Element {
  BYTE(byte.class, 1),
  SHORT(short.class, 2),
  CHAR(char.class, 2),
  INT(int.class, 4),
  LONG(long.class, 8),
  FLOAT(float.class, 4),
  DOUBLE(double.class, 8);

  final Class<?> type;
  final int size;

  Element(Class<?> type, int size) {
    this.type = type;
    this.size = size;
  }

  Object arrayOf(byte[] bytes) {
    Object array = Array.newInstance(type, bytes.length / size);
    ByteBuffer from = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    switch (this) {
      case BYTE -> from.get((byte[]) array);
      case SHORT -> from.asShortBuffer().get((short[]) array);
      case CHAR -> from.asCharBuffer().get((char[]) array);
      case INT -> from.asIntBuffer().get((int[]) array);
      case LONG -> from.asLongBuffer().get((long[]) array);
      case FLOAT -> from.asFloatBuffer().get((float[]) array);
      case DOUBLE -> from.asDoubleBuffer().get((double[]) array);
    }
    return array;
  }

  byte[] bytesOf(Object array) {
    ByteBuffer to =
        ByteBuffer.allocate(Array.getLength(array) * size).order(ByteOrder.nativeOrder());
    switch (this) {
      case BYTE -> to.put((byte[]) array);
      case SHORT -> to.asShortBuffer().put((short[]) array);
      case CHAR -> to.asCharBuffer().put((char[]) array);
      case INT -> to.asIntBuffer().put((int[]) array);
      case LONG -> to.asLongBuffer().put((long[]) array);
      case FLOAT -> to.asFloatBuffer().put((float[]) array);
      case DOUBLE -> to.asDoubleBuffer().put((double[]) array);
    }
    return to.array();
  }

  Pointer pointerTo(Object array) {
    return switch (this) {
      case BYTE -> Pointer.to((byte[]) array);
      case SHORT -> Pointer.to((short[]) array);
      case CHAR -> Pointer.to((char[]) array);
      case INT -> Pointer.to((int[]) array);
      case LONG -> Pointer.to((long[]) array);
      case FLOAT -> Pointer.to((float[]) array);
      case DOUBLE -> Pointer.to((double[]) array);
    };
  }
}
