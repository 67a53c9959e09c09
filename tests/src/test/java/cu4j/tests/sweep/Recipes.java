package cu4j.tests.sweep;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;

/**
 * How each fixture is made. A slot gets the one named like its type, unless a hint names another.
 */
final class Recipes {
  private static final Map<String, Function<Fixtures, Object>> ALL = new LinkedHashMap<>();
  private static final Set<String> OF_ONE_CONTEXT = new LinkedHashSet<>();

  static {
    DriverRecipes.add();
    GraphRecipes.add();
    LibraryRecipes.add();
  }

  private Recipes() {}

  static boolean has(String name) {
    return ALL.containsKey(name);
  }

  static Object make(String name, Fixtures fixtures) {
    return ALL.get(name).apply(fixtures);
  }

  /** The fixtures that differ with the context that they are made in. */
  static Set<String> ofOneContext() {
    return OF_ONE_CONTEXT;
  }

  static void value(String name, Function<Fixtures, Object> recipe) {
    ALL.put(name, recipe);
  }

  static void resource(String name, Function<Fixtures, Object> recipe) {
    value(name, recipe);
    OF_ONE_CONTEXT.add(name);
  }

  static <T> void handle(Class<T> type, ToIntBiFunction<T, Fixtures> create) {
    handle(type.getSimpleName(), type, create);
  }

  static <T> void handle(String name, Class<T> type, ToIntBiFunction<T, Fixtures> create) {
    resource(name, f -> f.fill(type.cast(Values.empty(type)), it -> create.applyAsInt(it, f)));
  }

  /** A struct as the hints would fill it for a parameter of that name. */
  static <T> T struct(Class<T> type, String function, String parameter, Fixtures source) {
    World world =
        new World() {
          @Override
          Object live(String name) {
            return source.find(name);
          }
        };
    return type.cast(Values.ordinary(new Slot(function, parameter, type), world));
  }
}
